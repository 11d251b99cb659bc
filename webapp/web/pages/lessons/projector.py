"""Routes under /player: the polls and actions of a step on the projector."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webapp.web.app_state import get_app_state
from webapp.web.lesson_player import get_player
from webapp.web.pages.learn.state import LINE
from webapp.web.pages.lessons.step_view import ActivityView, build_bar_view
from webapp.web.pages.lessons.view import build_current_step_url, build_follow_url, compute_player_version
from webapp.web.pages.room.activity_view import build_controls_view, build_projector_view
from webapp.web.pages.room.join_info import build_join_info
from webapp.web.pages.train.run_view import build_run_view
from webapp.web.polling import NO_CHANGE, ROOM_CHANGED, EmptyReply, get_unchanged_reply, redirect_htmx

blueprint = Blueprint("projector", __name__, url_prefix="/player")


@blueprint.get("/bar")
def poll_bar() -> ResponseReturnValue:
    snapshot = get_player().get_snapshot()
    if not snapshot:
        return redirect_htmx(url_for("lessons.show_page"))
    reply = _reply_if_unchanged(compute_player_version(snapshot))
    return reply or render_template("lessons/player_bar.html", view=build_bar_view(snapshot))


@blueprint.get("/stage")
def poll_activity() -> ResponseReturnValue:
    room = get_app_state().room
    if reply := _reply_if_unchanged(room.get_projector_version()):
        return reply
    view = ActivityView(build_projector_view(room), build_controls_view(room), build_join_info())
    return render_template("lessons/activity_update.html", view=view)


@blueprint.get("/run")
def poll_run() -> ResponseReturnValue:
    snapshot = get_player().get_snapshot()
    if not snapshot or snapshot.content_kind != "train":
        return NO_CHANGE
    return render_template("lessons/run.html", view=build_run_view(snapshot.run))


@blueprint.post("/line")
def set_line() -> EmptyReply:
    """Record the `line` that the presenter chose in the figure, if `at` is the current step's URL."""
    snapshot = get_player().get_snapshot()
    if snapshot and request.form.get("at") == build_current_step_url(snapshot):
        get_player().set_line(LINE.read(request.form, 0))
    return ROOM_CHANGED


@blueprint.post("/end")
def end_lesson() -> ResponseReturnValue:
    get_player().end_lesson()
    return redirect(url_for("lessons.show_page"), 303)


def _reply_if_unchanged(version: str) -> EmptyReply | None:
    """Redirect a page from before a wipe, because reloading its URL would move the next class's lesson."""
    reply = get_unchanged_reply(version, get_app_state().room.group_id)
    return redirect_htmx(build_follow_url(get_player().get_snapshot())) if reply and reply is not NO_CHANGE else reply
