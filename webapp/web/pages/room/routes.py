"""Routes of the Room page, which is the presenter's projector and controls."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from webapp.web.access.roles import get_server_port
from webapp.web.app_state import get_app_state
from webapp.web.pages.room import controls, management, moderation, review
from webapp.web.pages.room.state import RoomState
from webapp.web.pages.room.view import build_live_view, build_view
from webapp.web.polling import get_unchanged_reply

blueprint = Blueprint("room", __name__, url_prefix="/room")
for module in controls, review, moderation, management:
    blueprint.register_blueprint(module.blueprint)


@blueprint.get("")
def show_page() -> str:
    state = RoomState.from_query(request.args)
    app_state = get_app_state()
    addresses = app_state.list_guest_addresses(get_server_port()) if app_state.allows_guests else []
    if any(address.origin == state.guest_origin for address in addresses):
        app_state.set_guest_address(state.guest_origin)
    return render_template("room/page.html", view=build_view(state))


@blueprint.get("/live")
def poll_page() -> ResponseReturnValue:
    room = get_app_state().room
    empty_reply = get_unchanged_reply(room.get_projector_version(), room.group_id)
    return empty_reply or render_template("room/page_update.html", view=build_live_view())
