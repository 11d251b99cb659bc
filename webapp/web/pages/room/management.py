"""Routes that export, reveal or wipe the drawings, and that replace the room's keys."""

from collections.abc import Iterable

from flask import Blueprint, Response, after_this_request, redirect, request, url_for
from werkzeug import Response as AnyResponse

from webapp.datasets.files.csv_file import format_csv_lines
from webapp.errors import InputError
from webapp.room import export
from webapp.room.drawings import ROOM_IS_FROZEN_MESSAGE
from webapp.translations import N_
from webapp.web.access.presenter_link import renew_presenter_link
from webapp.web.access.roles import get_server_port, renew_presenter_cookie
from webapp.web.app_state import get_app_state
from webapp.web.polling import ROOM_CHANGED, EmptyReply

blueprint = Blueprint("management", __name__)
NOTHING_TO_EXPORT_MESSAGE = N_("There is nothing to export yet. Drawings get their labels in a round.")


@blueprint.get("/drawings.jsonl")
def export_jsonl() -> Response:
    room = get_app_state().room
    if not room.drawings.count(**_read_filters()):
        raise InputError(NOTHING_TO_EXPORT_MESSAGE)
    return _build_attachment(
        export.format_jsonl_lines(room.drawings, room.group_id, **_read_filters()),
        "drawings.jsonl",
        "application/jsonl",
    )


@blueprint.get("/drawings.csv")
def export_csv() -> Response:
    dataset = export.build_labeled_dataset(get_app_state().room.drawings, **_read_filters())
    if not dataset:
        raise InputError(NOTHING_TO_EXPORT_MESSAGE)
    text = "".join(format_csv_lines(dataset))
    # Excel reads UTF-8 only after a byte order mark.
    return _build_attachment([text.encode("ascii" if text.isascii() else "utf-8-sig")], "drawings.csv", "text/csv")


@blueprint.post("/reveal")
def reveal_training_drawings() -> EmptyReply:
    room = get_app_state().room
    model = room.models.get(request.form.get("model", ""))
    with room.lock:
        if room.activities.frozen:
            raise InputError(ROOM_IS_FROZEN_MESSAGE)
        room.visibility.reveal(model)
    # The draw page listens for "refresh".
    return "", 204, {"HX-Trigger": "room-changed, refresh"}


@blueprint.post("/code")
def change_join_code() -> EmptyReply:
    get_app_state().room.keys.replace_join_code()
    return ROOM_CHANGED


@blueprint.post("/presenter-link")
def replace_presenter_link() -> AnyResponse:
    renew_presenter_link(get_app_state(), get_server_port())
    return renew_presenter_cookie(redirect(url_for("room.show_page") + "?replaced", 303))


@blueprint.post("/wipe")
def wipe_room() -> AnyResponse:
    if request.form.get("confirm") != "yes":
        raise InputError(N_("Nothing was wiped. Tick the box to confirm."))
    # Even a wipe that fails may have replaced the presenter's secret.
    after_this_request(renew_presenter_cookie)
    get_app_state().room.wipe()
    return redirect(url_for("room.show_page"), 303)


def _read_filters() -> dict[str, str]:
    return {"collection": request.args["collection"]} if "collection" in request.args else {}


def _build_attachment(content: Iterable[str] | Iterable[bytes], filename: str, mimetype: str) -> Response:
    return Response(content, mimetype=mimetype, headers={"Content-Disposition": f"attachment; filename={filename}"})
