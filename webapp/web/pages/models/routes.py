"""Routes of the lists of models and runs."""

import io
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

from flask import Blueprint, Response, render_template, request, send_file

from webapp.errors import StorageError
from webapp.models import model_file
from webapp.models.diagnosis import describe_mnist_score
from webapp.models.evaluation import evaluate_on_mnist
from webapp.models.importing.names import strip_role
from webapp.models.loading import load_files
from webapp.translations import _
from webapp.web.access.guards import MAX_REQUEST_BYTES, get_uploaded_file
from webapp.web.app_state import get_app_state
from webapp.web.pages.models.view import build_model_lists_view

blueprint = Blueprint("models", __name__, url_prefix="/models")


@blueprint.get("")
def show_lists() -> str:
    return _render_lists()


@blueprint.post("/save")
def save_model() -> str:
    store = get_app_state().models
    name = request.form.get("name", "").strip()
    model = store.get(request.form.get("model", ""))
    # A repeated request is idempotent.
    if name not in store.list_saved() or model_file.to_bytes(store.get(name)) != model_file.to_bytes(model):
        name = store.save(name, model).stem
    return _render_lists(_("Saved as %(name)s.") % {"name": name})


@blueprint.post("/share")
def share_model() -> str:
    get_app_state().models.set_shared(request.form.get("model", ""), "shared" in request.form)
    return _render_lists()


@blueprint.post("/rename")
def rename_model() -> str:
    state = get_app_state()
    name = request.form.get("model", "")
    path = state.models.rename(name, request.form.get("name", ""))
    # The database reports its own failures to the presenter.
    with suppress(StorageError):
        state.room.activities.handle_model_renamed(name, path.stem)
    return _render_lists(_("Renamed."))


@blueprint.post("/delete")
def delete_models() -> str:
    state = get_app_state()
    for name in request.form.getlist("model"):
        if run := state.runs.find_by_name(name):
            state.runs.delete(run)
            state.models.set_shared(name, False)
        else:
            state.models.delete(name)
        with suppress(StorageError):
            state.room.activities.handle_model_deleted(name)
    return _render_lists(_("Deleted."))


@blueprint.post("/load")
def upload_model() -> str:
    first_file = get_uploaded_file("file", MAX_REQUEST_BYTES)
    files = request.files.getlist("file")
    model, notes = load_files((file.filename or "", file.read()) for file in files)
    if model.reads_digits:
        model = replace(model, scores=model.scores | {"test_accuracy": evaluate_on_mnist(model).accuracy})
    file_name = first_file.filename or ""
    preferred_name = PurePath(file_name).stem if len(files) == 1 else strip_role(file_name) or "imported"
    store = get_app_state().models
    name = store.save(store.find_unused_name(preferred_name), model).stem
    sentences = [_("Loaded as %(name)s.") % {"name": name}, *describe_mnist_score(store.get(name)), *notes]
    return _render_lists(" ".join(map(str, sentences)))


@blueprint.get("/download")
def download_model() -> Response:
    store = get_app_state().models
    name = request.args.get("model", "")
    data = model_file.to_bytes(store.get(name))
    file_name = store.find_unused_name(name) if get_app_state().runs.find_by_name(name) else name
    return send_file(
        io.BytesIO(data), "application/octet-stream", as_attachment=True, download_name=f"{file_name}.npz", max_age=0
    )


def _render_lists(message: str = "") -> str:
    return render_template("train/model_lists_update.html", view=build_model_lists_view(message))
