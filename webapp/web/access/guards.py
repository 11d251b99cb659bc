"""Checks on every request (host, origin, rate, size), and security headers on every response."""

from flask import Response, g, request
from werkzeug.datastructures import FileStorage

from webapp.errors import InputError, quote_text
from webapp.preprocessing.photos import image_file
from webapp.translations import N_
from webapp.web.access.roles import Role
from webapp.web.app_state import get_app_state
from webapp.web.http_error import HttpError

MAX_TEXT_BYTES = 2_000_000
# The largest image, plus the multipart overhead.
MAX_BODY_BYTES = image_file.MAX_BYTES + 100_000
# The WSGI server closes the connection above this size. Below it, the app responds with a 413 that names the limits.
MAX_REQUEST_BYTES = 2 * MAX_BODY_BYTES
# In rate limit tokens: an image or a very long drawing takes about as long as this many ordinary requests.
HEAVY_REQUEST_COST = 20
BYTES_PER_TOKEN = 10_000

SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # With no-referrer, our own forms would send "Origin: null".
    "Referrer-Policy": "same-origin",
}


def check_host_and_origin() -> None:
    """Reject an unknown Host header (DNS rebinding), and an unsafe method from another origin (CSRF)."""
    addresses = get_app_state().addresses
    headers = request.headers
    host = headers.get("Host", "")
    if not addresses.is_allowed_host(host):
        raise HttpError(
            400,
            N_("Glassnet does not answer to the host %(host)s. Behind a tunnel, start it with --public-url."),
            host=quote_text(host),
        )
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    # Browsers send Sec-Fetch-Site only to secure origins, so Origin is checked too. Other clients send neither.
    allowed_origins = (None, f"http://{host}", addresses.public_origin)
    if headers.get("Origin") not in allowed_origins or headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        raise HttpError(403, N_("Requests from other sites are refused. Use Glassnet's own pages."))


def enforce_guest_rate_limit() -> None:
    # The paired phone is exempt even if it is also a guest: its list of drawings loads many images at once.
    if not g.get("is_guest") or Role.PAIRED_PHONE in g.roles:
        return
    size_cost = min(1 + (request.content_length or 0) // BYTES_PER_TOKEN, HEAVY_REQUEST_COST)
    cost = HEAVY_REQUEST_COST if request.mimetype == "multipart/form-data" else size_cost
    if not get_app_state().guest_requests.try_acquire(g.guest, cost):
        raise HttpError(429, N_("This phone is asking too fast. Wait a moment."))


def add_security_headers(response: Response) -> Response:
    response.headers.extend(SECURITY_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def read_upload(field: str) -> bytes:
    return get_uploaded_file(field, MAX_BODY_BYTES).stream.read()


def get_uploaded_file(field: str, max_request_bytes: int) -> FileStorage:
    """Return the file in the form field `field`, after raising this request's size limit to `max_request_bytes`."""
    request.max_content_length = max_request_bytes
    if field not in request.files:
        raise InputError(N_("Send a file in the form field %(field)s."), field=quote_text(field))
    return request.files[field]
