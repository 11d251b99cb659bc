"""Convert errors to responses: JSON for the API, a notice for htmx, and otherwise a page."""

from urllib.parse import quote

from flask import Flask, g, jsonify, make_response, redirect, render_template, request, url_for
from werkzeug import Response
from werkzeug.exceptions import BadRequest, HTTPException

from webapp.errors import InputError, StorageError, UserError
from webapp.preprocessing.photos.image_file import MAX_BYTES
from webapp.preprocessing.strokes import MAX_POINTS
from webapp.translations import N_
from webapp.web.access.guards import MAX_TEXT_BYTES
from webapp.web.app_state import get_app_state
from webapp.web.http_error import GuestRemovedError, HttpError

BAD_REQUEST_ERROR = InputError(N_("Glassnet could not make sense of that request. Reload the page and try again."))
# Translatable replacements for the messages of werkzeug's HTTP exceptions.
ERROR_BY_STATUS = {
    404: InputError(N_("There is nothing at this address.")),
    405: InputError(N_("This address does not answer that kind of request. Go back and try again.")),
    413: InputError(
        N_(
            "That is too large. The limits are %(file)s MB for a file, "
            "and %(text)s MB and %(points)s points for a drawing."
        ),
        file=MAX_BYTES // 10**6,
        text=MAX_TEXT_BYTES // 10**6,
        points=MAX_POINTS,
    ),
    500: InputError(N_("Something went wrong in Glassnet. The terminal in which it runs has the details.")),
}
GUEST_STORAGE_ERROR = StorageError(
    N_("The presenter's laptop cannot store anything just now. What you drew is still here: try again in a moment.")
)


def init_app(app: Flask) -> None:
    app.register_error_handler(InputError, lambda error: build_error_response(error, 400))
    app.register_error_handler(HttpError, lambda error: build_error_response(error, error.status))
    app.register_error_handler(StorageError, _handle_storage_error)
    app.register_error_handler(
        HTTPException,
        lambda error: build_error_response(ERROR_BY_STATUS.get(error.code, BAD_REQUEST_ERROR), error.code),
    )
    app.jinja_env.globals.update(get_storage_warning=_get_storage_warning)
    app.after_request(_add_storage_warning)


def build_error_response(error: UserError, status: int) -> Response:
    response: Response
    is_removed = isinstance(error, GuestRemovedError)
    if request.path.startswith("/api/"):
        response = jsonify(error=str(error))
    elif isinstance(request.routing_exception, BadRequest):
        # With a malformed Host header, `url_for` fails, so no page can be rendered.
        response = Response(str(error), mimetype="text/plain")
    elif "HX-Request" in request.headers:
        response = make_response(render_template("notice.html", message=str(error)))
        response.headers.update({"HX-Retarget": "#notice", "HX-Reswap": "innerHTML", "HX-Push-Url": "false"})
        if is_removed:
            response.headers["HX-Refresh"] = "true"
    elif get_app_state().options.kiosk:
        response = make_response(render_template("kiosk/error.html", message=str(error)))
    elif status == 401:
        return redirect(url_for("joining.show_page"), 303)
    else:
        response = make_response(render_template("removed.html" if is_removed else "error.html", message=str(error)))
    response.status_code = status
    if status == 429:
        response.headers["Retry-After"] = "5"
    return response


def _handle_storage_error(error: StorageError) -> Response:
    """Only the presenter sees `error`, because it contains the path of the data directory."""
    return build_error_response(error if g.get("is_presenter") else GUEST_STORAGE_ERROR, 507)


def _get_storage_warning() -> str:
    return str(get_app_state().get_storage_warning() or "") if g.get("is_presenter") else ""


def _add_storage_warning(response: Response) -> Response:
    """JavaScript displays this header, so that the presenter is warned of a full disk on any page."""
    if "HX-Request" in request.headers and response.status_code != 507 and (warning := _get_storage_warning()):
        response.headers["Glassnet-Warning"] = quote(warning, errors="replace")
    return response
