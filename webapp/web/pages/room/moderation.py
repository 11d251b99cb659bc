"""Routes of a drawing's card: inspect, relabel, approve or hide the drawing, and remove or restore its guest."""

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webapp.errors import InputError, quote_text
from webapp.preprocessing.rasterize import rasterize_fitted
from webapp.preprocessing.strokes import load_strokes
from webapp.room.drawings import PRESENTER_GUEST_ID
from webapp.translations import N_
from webapp.web.app_state import get_app_state
from webapp.web.figures.images import encode_png
from webapp.web.pages.room.drawing_view import build_drawing_view, find_model_name, list_label_choices
from webapp.web.polling import ROOM_CHANGED, EmptyReply

blueprint = Blueprint("moderation", __name__)

DRAWING = "/drawings/<int(max=1000000000000):drawing_id>"


@blueprint.get(DRAWING)
def show_drawing_card(drawing_id: int) -> str:
    return render_template("room/drawing.html", view=build_drawing_view(drawing_id))


@blueprint.get(f"{DRAWING}/image")
def show_drawing_image(drawing_id: int) -> Response:
    """The response must not be cached, or the image would survive a wipe."""
    strokes = load_strokes(get_app_state().room.drawings.get_strokes(drawing_id))
    image = rasterize_fitted(strokes, stroke_width=1.2)
    return Response(encode_png(image.crop(image.getbbox())), mimetype="image/png")


@blueprint.get(f"{DRAWING}/inside")
def inspect_drawing(drawing_id: int) -> ResponseReturnValue:
    """The URL holds only the id, so the browser's history keeps nothing of the drawing."""
    model_name = find_model_name(get_app_state().room.drawings.get(drawing_id))
    return redirect(url_for("draw.show_page", model=model_name or "", sample=f"drawing-{drawing_id}"), 303)


@blueprint.post(f"{DRAWING}/label")
def relabel_drawing(drawing_id: int) -> EmptyReply:
    drawings = get_app_state().room.drawings
    label = request.form.get("label") or None
    labels = list_label_choices(drawings.get(drawing_id))
    if label is not None and label not in labels:
        raise InputError(
            N_("The label must be one of %(choices)s, not %(text)s."), choices=labels, text=quote_text(label)
        )
    drawings.set_label(drawing_id, label)
    return ROOM_CHANGED


@blueprint.post(f"{DRAWING}/show")
def approve_drawing(drawing_id: int) -> EmptyReply:
    room = get_app_state().room
    with room.lock:
        room.drawings.approve(drawing_id, revealed=not room.activities.frozen)
    return ROOM_CHANGED


@blueprint.post(f"{DRAWING}/hide")
def hide_drawing(drawing_id: int) -> EmptyReply:
    get_app_state().room.drawings.hide(drawing_id)
    return ROOM_CHANGED


@blueprint.post("/guests/<int(max=1000000000000):guest>/<any(remove, restore):action>")
def set_guest_removed(guest: int, action: str) -> EmptyReply:
    keys = get_app_state().room.keys
    if guest == PRESENTER_GUEST_ID:
        raise InputError(N_("That was drawn on this laptop, which cannot be removed. Hide the drawing instead."))
    (keys.remove_guest if action == "remove" else keys.restore_guest)(guest)
    if action == "remove" and request.form.get("change_code") == "yes":
        keys.replace_join_code()
    return ROOM_CHANGED
