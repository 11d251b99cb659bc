"""Routes of the joining page."""

import secrets

from flask import Blueprint, g, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from webapp.room.random_keys import matches_secret
from webapp.translations import N_
from webapp.web.access.roles import (
    GUEST_COOKIE,
    Role,
    get_server_port,
    renew_presenter_cookie,
    require_role,
    set_auth_cookie,
)
from webapp.web.app_state import get_app_state
from webapp.web.http_error import GuestRemovedError, HttpError
from webapp.web.lesson_player import get_player
from webapp.web.polling import NO_CHANGE, redirect_htmx

blueprint = Blueprint("joining", __name__)

NONCE_COOKIE_PREFIX = "glassnet-join-"
# By the value of the URL field `error`.
JOIN_ERRORS = {
    "wrong_code": HttpError(403, N_("That is not the code. Check the screen and try again.")),
    "old_join_link": HttpError(
        403, N_("That link is out of date. Scan the QR code again, or type the code from the screen.")
    ),
    "too_many_guesses": HttpError(429, N_("Too many wrong codes. Wait a minute, or scan the QR code.")),
}


@blueprint.before_request
def redirect_members() -> Response | None:
    """Send a guest or the presenter to the play page, even from an outdated link, without adding a guest."""
    if not get_app_state().allows_guests:
        return redirect(url_for("room.show_page"), 303)
    if request.endpoint in ("joining.sign_in_presenter", "joining.poll_removal"):
        return None
    if g.is_removed:
        raise GuestRemovedError
    return redirect(url_for("play.show_page"), 303) if Role.GUEST in g.roles else None


@blueprint.get("/presenter/<token>")
@require_role(Role.STRANGER)
def sign_in_presenter(token: str) -> Response:
    # Redeem it for the presenter too: after a restart, an unused link would stay valid in a projected terminal.
    is_redeemed = request.method == "GET" and get_app_state().room.keys.redeem_link_token(token)
    if not (is_redeemed or g.is_presenter):
        raise HttpError(
            403,
            N_(
                "This Presenter link has been used or replaced: each works only once. For another, "
                "press New Presenter link "
                "on the Room page in the browser that is presenting, or restart Glassnet. It appears in the terminal."
            ),
        )
    has_lesson = get_app_state().options.lesson or get_player().current_step
    return renew_presenter_cookie(redirect(url_for("lessons.show_page" if has_lesson else "room.show_page"), 303))


@blueprint.get("/join")
@require_role(Role.STRANGER)
def show_page() -> Response:
    return _render_form(request.args.get("error", ""))


@blueprint.get("/join/<key>")
@require_role(Role.STRANGER)
def join_by_link(key: str) -> ResponseReturnValue:
    """The correct `key` bypasses the rate limit on guesses, so that wrong guesses cannot lock guests out."""
    if matches_secret(key, get_app_state().room.keys.get_keys().join_key):
        return _redirect_browser(key) or _admit_guest()
    error = _check_code(key, mismatch_error="old_join_link")
    return _render_form(error) if error else _admit_guest()


@blueprint.post("/join")
@require_role(Role.STRANGER)
def join_by_code() -> ResponseReturnValue:
    """Redirect after a wrong code too: a browser cannot go back to a page that a POST returned."""
    error = _check_code(request.form.get("code", ""), mismatch_error="wrong_code")
    return redirect(url_for("joining.show_page", error=error), 303) if error else _admit_guest()


@blueprint.get("/removed")
@require_role(Role.STRANGER)
def poll_removal() -> ResponseReturnValue:
    """Redirect a removed guest's page once the presenter has restored that guest."""
    return NO_CHANGE if g.is_removed else redirect_htmx(url_for("play.show_page"))


def _redirect_browser(key: str) -> Response | None:
    """Redirect a browser once before it is admitted, so that it returns with its nonce.

    A browser sends the presenter's cookie only to the local address, and the Join link has the network's. So a browser
    on this laptop is redirected by way of the local address. Unless it is the presenter's, it comes back.
    """
    state = get_app_state()
    checked_path = url_for("joining.join_by_link", key=key) + "?checked"
    if return_origin := request.args.get("back"):
        is_own_origin = return_origin in (
            address.origin for address in state.addresses.list_guest_addresses(get_server_port())
        )
        return redirect(return_origin + checked_path, 303) if is_own_origin else None
    if "checked" in request.args or "text/html" not in request.accept_mimetypes.values():
        return None
    origin = request.host_url.rstrip("/")
    local_origin = state.addresses.get_local_origin(get_server_port())
    if origin == f"http://{request.remote_addr}:{get_server_port()}" and origin != local_origin:
        return _set_nonce(redirect(local_origin + url_for("joining.join_by_link", key=key, back=origin), 303))
    return _set_nonce(redirect(checked_path, 303))


def _set_nonce(response: Response) -> Response:
    """The nonce identifies a browser until it is admitted, so that two attempts to join add one guest.

    It is in the cookie's name, so that the response to a concurrent request cannot overwrite it.
    """
    return response if _get_nonce() else set_auth_cookie(response, NONCE_COOKIE_PREFIX + secrets.token_hex(16), "1")


def _get_nonce() -> str | None:
    """A browser sends its oldest cookie first."""
    return next((name for name in request.cookies if name.startswith(NONCE_COOKIE_PREFIX)), None)


def _check_code(code: str, mismatch_error: str) -> str | None:
    """Return None if `code` is accepted, or else a key of JOIN_ERRORS: `mismatch_error` or "too_many_guesses"."""
    is_correct = matches_secret(
        "".join(code.replace("-", " ").upper().split()), get_app_state().room.keys.get_keys().join_code
    )
    if not get_app_state().wrong_guesses.try_acquire(request.remote_addr, cost=0 if is_correct else 1):
        return "too_many_guesses"
    return None if is_correct else mismatch_error


def _render_form(error_key: str) -> Response:
    error = JOIN_ERRORS.get(error_key)
    return _set_nonce(make_response(render_template("join.html", error=error), error.status if error else 200))


def _admit_guest() -> Response:
    if not get_app_state().admissions.try_acquire(request.remote_addr):
        raise HttpError(429, N_("Too many have joined from this address. Wait a moment and try again."))
    return set_auth_cookie(
        redirect(url_for("play.show_page"), 303), GUEST_COOKIE, get_app_state().room.keys.admit_guest(_get_nonce())
    )
