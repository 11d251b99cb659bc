"""Routes with which the presenter starts and controls activities."""

from flask import Blueprint, render_template, request
from msgspec.structs import asdict

from webapp.room.activities.registry import get_activity_class
from webapp.web.app_state import get_app_state
from webapp.web.figures.run_chart import build_run_chart
from webapp.web.pages.room.activity_view import build_handwriting_menu, build_scored_models_menu
from webapp.web.polling import ROOM_CHANGED, EmptyReply

blueprint = Blueprint("controls", __name__)
blueprint.add_app_template_filter(build_run_chart, "run_chart")


@blueprint.post("/activity")
def start_activity() -> EmptyReply:
    """The fields are `kind` and its settings, and optionally a `key` to resume by and an `action` to begin with."""
    form = request.form
    activities = get_app_state().room.activities
    kind = form.get("kind", "")
    settings = {
        name: list(filter(str.strip, form.getlist(name))) if isinstance(default, list) else form[name]
        for name, default in asdict(get_activity_class(kind).settings_type()).items()
        if name in form
    }
    activity = activities.start(kind, settings, form.get("key"))
    if "action" in form:
        activities.handle_presenter_action(activity.id, form["action"], form)
    return ROOM_CHANGED


@blueprint.post("/activity/<int:activity_id>/<action>")
def submit_action(activity_id: int, action: str) -> EmptyReply:
    get_app_state().room.activities.handle_presenter_action(activity_id, action, request.form)
    return ROOM_CHANGED


@blueprint.post("/freeze")
def freeze_room() -> EmptyReply:
    get_app_state().room.activities.freeze()
    return ROOM_CHANGED


@blueprint.post("/unfreeze")
def unfreeze_room() -> EmptyReply:
    get_app_state().room.activities.unfreeze()
    return ROOM_CHANGED


@blueprint.get("/models/<any(scored, teachable):purpose>")
def show_model_menu(purpose: str) -> str:
    """A menu is fetched only when it opens, because building it loads every model."""
    room = get_app_state().room
    if purpose == "scored":
        return render_template("activities/scored_models_menu.html", view=build_scored_models_menu(room))
    return render_template("activities/handwriting/menu.html", view=build_handwriting_menu(room))
