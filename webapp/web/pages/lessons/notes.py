"""Routes under /notes, for a second window or the paired phone. No other route accepts Role.PAIRED_PHONE."""

from dataclasses import dataclass

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue

from webapp.web.access.roles import Role, require_role
from webapp.web.app_state import get_app_state
from webapp.web.lesson_player import get_player
from webapp.web.pages.lessons.view import build_current_step_url, build_notes_view, compute_notes_version
from webapp.web.pages.room import moderation
from webapp.web.polling import NO_CHANGE, ROOM_CHANGED, EmptyReply

blueprint = Blueprint("notes", __name__, url_prefix="/notes")


@dataclass(frozen=True)
class DrawingListView:
    version: str
    drawing_ids: tuple[int, ...]


@blueprint.get("")
@require_role(Role.PAIRED_PHONE)
def show_page() -> ResponseReturnValue:
    """With the URL field `seen`, this is a poll for the page's content."""
    snapshot = get_player().get_snapshot()
    if request.args.get("seen") == compute_notes_version(snapshot):
        return NO_CHANGE
    template = "lessons/notes_content.html" if "seen" in request.args else "lessons/notes.html"
    return render_template(template, view=build_notes_view(snapshot))


@blueprint.post("/<any(next, back, blank):action>")
@require_role(Role.PAIRED_PHONE)
def control_player(action: str) -> EmptyReply:
    """Ignore a stale press, whose field `at` is not the current step's URL."""
    with get_app_state().room.lock:
        snapshot = get_player().get_snapshot()
        if snapshot and request.form.get("at") in (None, build_current_step_url(snapshot)):
            get_player().handle_press(action)
    return ROOM_CHANGED


@blueprint.get("/drawings")
@require_role(Role.PAIRED_PHONE)
def list_drawings() -> ResponseReturnValue:
    """List the newest first, and include unrevealed ones, so that they can be hidden before the audience sees them."""
    drawing_ids = tuple(drawing.id for drawing in get_app_state().room.drawings.find(state="approved"))
    view = DrawingListView(str(hash(drawing_ids)), drawing_ids)
    return (
        NO_CHANGE if request.args.get("seen") == view.version else render_template("lessons/drawings.html", view=view)
    )


@blueprint.get(f"{moderation.DRAWING}/image")
@require_role(Role.PAIRED_PHONE)
def show_drawing_image(drawing_id: int) -> Response:
    return moderation.show_drawing_image(drawing_id)


@blueprint.post(f"{moderation.DRAWING}/hide")
@require_role(Role.PAIRED_PHONE)
def hide_drawing(drawing_id: int) -> EmptyReply:
    return moderation.hide_drawing(drawing_id)
