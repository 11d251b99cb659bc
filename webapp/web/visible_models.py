"""The models that a request may use: all for the presenter, and the bundled and shared ones for a guest.

`webapp.room.visibility` decides what is withheld. The functions here open the room only for own data.
"""

import numpy as np
from flask import g

from webapp.errors import UserError
from webapp.models.model import Model
from webapp.models.store import BUNDLED_MODELS, DEFAULT_MODEL, ModelNotFoundError
from webapp.network.layers import Array
from webapp.room.visibility import WithheldCount, may_contain_drawings
from webapp.training.live.run import Run
from webapp.web.app_state import get_app_state


def count_withheld(model: Model) -> WithheldCount:
    return get_app_state().room.visibility.count_withheld(model) if may_contain_drawings(model) else WithheldCount()


def get_visible_mask(run: Run, images: Array) -> Array:
    if not run.has_own_data or run.drawings == []:
        return np.ones(len(images), bool)
    return get_app_state().room.visibility.get_visible_mask(run, images)


def list_model_names() -> list[str]:
    store = get_app_state().models
    return (
        store.list_names() if g.is_presenter else [*BUNDLED_MODELS, *filter(_is_visible_to_guests, store.list_shared())]
    )


def can_use_model(name: str) -> bool:
    store = get_app_state().models
    if name in BUNDLED_MODELS:
        return True
    return name in store.list_names() if g.is_presenter else name in store.list_shared() and _is_visible_to_guests(name)


def _is_visible_to_guests(shared_name: str) -> bool:
    try:
        return not count_withheld(get_app_state().models.get(shared_name))
    except UserError:
        return False


def get_model(name: str) -> Model:
    if not can_use_model(name):
        raise ModelNotFoundError(name, list_model_names())
    return get_app_state().models.get(name)


def get_model_or_default(name: str | None) -> tuple[str, Model, str]:
    """Return (name, model, missing_name). `missing_name` is `name` if the default replaces it, else ""."""
    name = name or DEFAULT_MODEL
    try:
        return name, get_model(name), ""
    except ModelNotFoundError:
        return DEFAULT_MODEL, get_model(DEFAULT_MODEL), name
