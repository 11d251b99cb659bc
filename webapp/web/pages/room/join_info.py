"""The view model of room/join_info.html."""

from dataclasses import dataclass

from flask import url_for

from webapp.web.access.roles import get_server_port
from webapp.web.addresses import Address
from webapp.web.app_state import get_app_state
from webapp.web.figures.qr import render_qr_code


@dataclass(frozen=True)
class JoinInfo:
    # The first address is the one to display.
    addresses: list[Address]
    join_code: str
    # A data URL.
    qr_code: str
    guest_count: int


def build_join_info() -> JoinInfo | None:
    """Return None if the server admits no guests."""
    state = get_app_state()
    if not state.allows_guests:
        return None
    addresses = state.list_guest_addresses(get_server_port())
    keys = state.room.keys.get_keys()
    join_url = addresses[0].origin + url_for("joining.join_by_link", key=keys.join_key)
    return JoinInfo(addresses, keys.join_code, render_qr_code(join_url), state.room.keys.count_guests())
