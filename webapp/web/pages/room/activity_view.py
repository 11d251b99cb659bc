"""The view models of the activity on the projector, and of the presenter's controls and model menus."""

from contextlib import suppress
from dataclasses import dataclass

from webapp.errors import UserError
from webapp.models.model import Model
from webapp.room.activities.base.activity import ActivityView
from webapp.room.activities.base.gallery import GalleryActivity
from webapp.room.room import Room


@dataclass(frozen=True)
class ProjectorView:
    version: str
    activity: ActivityView
    is_frozen: bool


@dataclass(frozen=True)
class ControlsView:
    activity: ActivityView
    is_frozen: bool
    waiting_count: int


@dataclass(frozen=True)
class ScoredModelsMenuView:
    activity_id: int
    is_frozen: bool
    model_names: list[str]
    scored_names: list[str]


@dataclass(frozen=True)
class HandwritingMenuView:
    model_names: list[str]


def build_projector_view(room: Room) -> ProjectorView:
    # Read first, so that a change during rendering is fetched by the next poll.
    version = room.get_projector_version()
    activity = room.activities.projected
    is_frozen = room.activities.frozen is not None
    return ProjectorView(version, activity.wrap_view(activity.build_projector_view()), is_frozen)


def build_controls_view(room: Room) -> ControlsView:
    activity = room.activities.current
    is_frozen = room.activities.frozen is not None
    waiting_count = room.drawings.count(state="waiting")
    return ControlsView(activity.wrap_view(activity.build_controls_view()), is_frozen, waiting_count)


def build_scored_models_menu(room: Room) -> ScoredModelsMenuView:
    activity = room.activities.current
    scored_names = list(activity.scored_models) if isinstance(activity, GalleryActivity) else []
    is_frozen = room.activities.frozen is not None
    return ScoredModelsMenuView(activity.id, is_frozen, list(_load_digit_models(room)), scored_names)


def build_handwriting_menu(room: Room) -> HandwritingMenuView:
    context = room.activities.context
    models = _load_digit_models(room)
    return HandwritingMenuView([name for name, model in models.items() if not context.is_trained_on_group(model)])


def _load_digit_models(room: Room) -> dict[str, Model]:
    """Return every digit model that can be loaded and is not being trained."""
    models = {}
    active_run = room.runs.active
    for name in room.models.list_names():
        with suppress(UserError):
            if not (active_run and active_run.name == name):
                models[name] = room.activities.context.get_digit_model(name)
    return models
