"""Routes of the Train page."""

from flask import Blueprint, render_template, request, url_for

from webapp.web.app_state import get_app_state
from webapp.web.pages.train.state import PACE, TrainState
from webapp.web.pages.train.upload import receive_upload, trace_origin
from webapp.web.pages.train.view import build_form_view, build_latest_run_view, build_view
from webapp.web.polling import NO_CHANGE, EmptyReply

blueprint = Blueprint("train", __name__, url_prefix="/train")

type ReplyWithHeaders = tuple[str, dict[str, str]]


@blueprint.get("")
def show_page() -> str:
    return render_template("train/page.html", view=build_view(TrainState.from_query(request.args)))


@blueprint.get("/settings")
def show_settings() -> ReplyWithHeaders:
    form = build_form_view(TrainState.from_query(request.args))
    return render_template("train/settings.html", view=form), {"HX-Replace-Url": form.url}


@blueprint.post("/data")
def upload_dataset() -> ReplyWithHeaders:
    return "", {"HX-Redirect": url_for(".show_page", data=receive_upload().key)}


@blueprint.get("/run")
def show_run() -> str:
    return render_template("train/run.html", view=build_latest_run_view())


@blueprint.get("/changes")
def poll_changes() -> str | EmptyReply:
    """Render an ended run again if a run was deleted, or a drawing hidden or revealed, since the version `seen`."""
    view = build_latest_run_view()
    return NO_CHANGE if request.args.get("seen") == view.version else render_template("train/run.html", view=view)


@blueprint.post("/skipped/delete")
def delete_skipped_run() -> str:
    runs = get_app_state().runs
    runs.delete_skipped(request.form.get("directory", ""))
    return render_template("train/skipped_runs.html", view=runs.skipped)


@blueprint.post("/start")
def start_run() -> ReplyWithHeaders:
    runs = get_app_state().runs
    form = build_form_view(TrainState.from_query(request.form))
    # A repeated request is idempotent while its run is active.
    if not (runs.active and runs.active.config_record == form.config.to_record()):
        group_id, drawings = trace_origin(form.upload) if form.upload else (None, None)
        runs.start(
            form.config,
            form.upload.dataset if form.upload else None,
            name=f"{form.config.preset}, {form.upload.name}" if form.upload else None,
            group_id=group_id,
            drawings=drawings,
            is_paced=form.is_paced,
            is_paused="paused" in request.form,
        )
    return show_run(), {"HX-Replace-Url": form.url}


@blueprint.post("/pace")
def set_pace() -> ReplyWithHeaders:
    # The pace changes even if another field of the form is invalid.
    if trainer := get_app_state().runs.trainer:
        trainer.is_paced = TrainState(pace=PACE.read(request.form)).is_paced
    return "", {"HX-Replace-Url": build_form_view(TrainState.from_query(request.form)).url}


@blueprint.post("/<any(pause, step, resume, stop):action>")
def control_run(action: str) -> str:
    if trainer := get_app_state().runs.trainer:
        {"pause": trainer.pause, "step": trainer.step, "resume": trainer.resume, "stop": trainer.stop}[action]()
    return show_run()
