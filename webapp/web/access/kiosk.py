"""Access control in kiosk mode: an allowlist of endpoints, so that a new route is closed by default."""

from flask import Response, g, request

from webapp.translations import N_
from webapp.web.http_error import HttpError

ALLOWED_ENDPOINTS = {"static", "kiosk.show_page", "kiosk.show_screen"}


def check_allowlist() -> None:
    """Replace `roles.check_role`: a kiosk has neither a presenter nor guests."""
    g.is_presenter = g.is_guest = False
    if request.endpoint not in ALLOWED_ENDPOINTS or request.mimetype == "multipart/form-data":
        raise HttpError(403, N_("This is switched off, because Glassnet is running as a kiosk."))


def drop_cookies(response: Response) -> Response:
    """Set no cookies, because all visitors share one browser."""
    response.headers.remove("Set-Cookie")
    return response
