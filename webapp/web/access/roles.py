"""Authentication and authorization. A route requires the presenter unless `require_role` names another role."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from enum import Flag, auto
from typing import NamedTuple

from flask import Flask, current_app, g, request
from werkzeug import Response

from webapp.room.drawings import PRESENTER_GUEST_ID
from webapp.room.random_keys import matches_secret
from webapp.translations import N_
from webapp.web.access.pairing import PAIRED_COOKIE, get_pairing
from webapp.web.app_state import get_app_state
from webapp.web.http_error import GuestRemovedError, HttpError

PRESENTER_COOKIE = "glassnet-presenter"
GUEST_COOKIE = "glassnet-guest"
COOKIE_MAX_AGE_SECONDS = 30 * 24 * 3600


class Role(Flag):
    """A client may use a route if its roles contain the route's. The paired phone may also have joined as a guest."""

    STRANGER = 0
    GUEST = auto()
    PAIRED_PHONE = auto()
    PRESENTER = auto()


ALL_ROLES = Role.GUEST | Role.PAIRED_PHONE | Role.PRESENTER


class Identity(NamedTuple):
    roles: Role
    guest_id: int | None = None
    is_removed: bool = False


_REQUIRED_ROLES: dict[object, Role] = {}


def require_role[View: Callable[..., object]](role: Role) -> Callable[[View], View]:
    def register_view(view: View) -> View:
        _REQUIRED_ROLES[view] = role
        return view

    return register_view


def check_role() -> Response | None:
    """Authenticate the request, and reject it unless the client has the role that its route requires."""
    if request.endpoint == "static":
        return None
    _authenticate_request()
    view = current_app.view_functions.get(request.endpoint or "")
    # For an unknown path, a guest gets the 404.
    required_role = _REQUIRED_ROLES.get(view, Role.PRESENTER) if view else Role.GUEST
    if required_role in g.roles:
        return None
    if required_role is Role.PAIRED_PHONE:
        if "HX-Request" in request.headers:
            return Response(status=403, headers={"HX-Refresh": "true"})
        raise HttpError(403, N_("This phone is not paired. On the laptop, open Lessons and choose “Pair my phone”."))
    if g.is_removed:
        raise GuestRemovedError
    if g.is_guest:
        raise HttpError(403, N_("Only the presenter can do that."))
    raise HttpError(401, N_("Join the room first: scan the QR code, or type the code from the screen."))


@contextmanager
def enter_presenter_request(app: Flask) -> Iterator[None]:
    """Enter an authenticated request with the presenter's cookie, so that views can be built outside a request."""
    state = app.extensions["glassnet"]
    secret = state.room.keys.presenter_secret if state.allows_guests else ""
    with app.test_request_context(headers={"Cookie": f"{PRESENTER_COOKIE}={secret}"}):
        _authenticate_request()
        yield


def set_auth_cookie(response: Response, name: str, value: str) -> Response:
    is_secure = request.is_secure or get_app_state().addresses.public_origin == f"https://{request.host}"
    response.set_cookie(name, value, COOKIE_MAX_AGE_SECONDS, httponly=True, samesite="Lax", secure=is_secure)
    return response


def renew_presenter_cookie(response: Response) -> Response:
    """Set the cookie to the current presenter secret, so that this browser stays signed in when it changes."""
    state = get_app_state()
    if state.allows_guests:
        set_auth_cookie(response, PRESENTER_COOKIE, state.room.keys.presenter_secret)
    return response


def get_server_port() -> int:
    return int(request.environ["SERVER_PORT"])


def _authenticate_request() -> None:
    g.roles, g.guest, g.is_removed = _identify_client(request.cookies)
    g.is_presenter = Role.PRESENTER in g.roles
    g.is_guest = Role.GUEST in g.roles and not g.is_presenter


def _identify_client(cookies: Mapping[str, str]) -> Identity:
    """Use only `cookies`, never the remote address: behind a tunnel, every client has a loopback address."""
    state = get_app_state()
    cookie = cookies.get(PRESENTER_COOKIE)
    if not state.allows_guests or (cookie and matches_secret(cookie, state.room.keys.presenter_secret)):
        return Identity(ALL_ROLES, PRESENTER_GUEST_ID)
    roles = Role.PAIRED_PHONE if get_pairing().is_paired(cookies.get(PAIRED_COOKIE, "")) else Role.STRANGER
    guest = state.room.keys.find_guest(cookies.get(GUEST_COOKIE, ""))
    if guest is None or guest.removed:
        return Identity(roles, is_removed=guest is not None)
    return Identity(roles | Role.GUEST, guest.id)
