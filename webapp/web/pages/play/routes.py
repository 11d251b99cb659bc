"""Routes of the Play page."""

from contextlib import suppress

from flask import Blueprint, g, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webapp.errors import InputError, UserError
from webapp.models.prediction import predict
from webapp.options import NumberOption
from webapp.preprocessing.pipeline import preprocess_strokes
from webapp.preprocessing.strokes import load_strokes
from webapp.room.activities.base.activity import NO_SUCH_ACTIVITY_MESSAGE
from webapp.room.activities.base.drawing import DrawingActivity
from webapp.translations import N_
from webapp.web.access.roles import Role, require_role
from webapp.web.app_state import get_app_state
from webapp.web.lesson_player import get_player
from webapp.web.pages.play.view import (
    NotificationView,
    PredictionView,
    build_inspect_url,
    build_submission_view,
    build_view,
)
from webapp.web.polling import NO_CHANGE, get_unchanged_reply, redirect_htmx

blueprint = Blueprint("play", __name__, url_prefix="/play")

ACTIVITY_ID = NumberOption("round", N_("The round"), 0, 10**12)


@blueprint.app_template_global()
def get_room_group_id() -> str | None:
    """Return the group's id for room_sync.html. Without guests, only the room's own pages open its database."""
    with suppress(UserError):
        if get_app_state().allows_guests or request.path.startswith(("/room", "/play")):
            return get_app_state().room.group_id
    return None


@blueprint.get("")
@require_role(Role.GUEST)
def show_page() -> str:
    return render_template("play/page.html", view=build_view())


@blueprint.get("/poll")
@require_role(Role.GUEST)
def poll_activity() -> ResponseReturnValue:
    """A phone on another page polls with the field "away"."""
    if "away" in request.args:
        return _poll_notification()
    room = get_app_state().room
    unchanged = get_unchanged_reply(room.get_phone_version(), room.group_id)
    return unchanged or render_template("play/activity.html", view=build_view())


@blueprint.post("/predict")
@require_role(Role.GUEST)
def show_prediction() -> ResponseReturnValue:
    room = get_app_state().room
    activity = room.activities.current
    model_name = activity.live_model if isinstance(activity, DrawingActivity) else None
    if model_name is None:
        return NO_CHANGE
    pixels = preprocess_strokes(load_strokes(request.form.get("strokes", "")))
    view = PredictionView(predict(room.models.get(model_name), pixels), build_inspect_url(model_name))
    return render_template("play/prediction.html", view=view)


@blueprint.post("/send")
@require_role(Role.GUEST)
def submit_drawing() -> str:
    """The form names the activity and the prompt, so a late or retried request keeps its label."""
    form = request.form
    activity = get_app_state().room.activities.get(ACTIVITY_ID.parse(form.get("round", "")))
    if not isinstance(activity, DrawingActivity):
        raise InputError(NO_SUCH_ACTIVITY_MESSAGE)
    drawing_id = activity.add_drawing(g.guest, form.get("key", ""), form.get("strokes", ""), form.get("asked") or None)
    view = build_submission_view(drawing_id, activity.submission_model)
    return render_template("play/submission_result.html", view=view)


@blueprint.post("/activity/<int:activity_id>/<action>")
@require_role(Role.GUEST)
def submit_action(activity_id: int, action: str) -> str:
    get_app_state().room.activities.handle_guest_action(activity_id, g.guest, action, request.form)
    return render_template("play/activity.html", view=build_view())


def _poll_notification() -> ResponseReturnValue:
    room = get_app_state().room
    version = room.get_phone_version()
    activity = room.activities.current
    seen = request.args.get("seen")
    # The phone returns to the Play page when a lesson advances.
    if seen and not seen.startswith(f"{room.group_id}-{activity.id}-") and get_player().current_step:
        return redirect_htmx(url_for("play.show_page"))
    if unchanged := get_unchanged_reply(version, room.group_id):
        return unchanged
    # A phone that has followed "Look inside" needs no notification of the activity that it has just left.
    has_just_left = "looking" in request.args and not seen
    view = NotificationView(version, activity.needs_guests and not room.activities.frozen and not has_just_left)
    return render_template("play/activity_notification.html", view=view)
