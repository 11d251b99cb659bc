"""Routes of the bits page."""

from flask import Blueprint, render_template, request

from webapp.web.access.roles import Role, require_role
from webapp.web.pages.bits.state import BitsState
from webapp.web.pages.bits.view import build_view

blueprint = Blueprint("bits", __name__, url_prefix="/bits")


@blueprint.get("")
@require_role(Role.GUEST)
def show_page() -> str:
    return render_template("bits/page.html", view=build_view(BitsState.from_query(request.args)))


@blueprint.get("/prediction")
@require_role(Role.GUEST)
def show_prediction() -> str:
    """Return the fragments that htmx swaps in when a control changes."""
    return render_template("bits/prediction.html", view=build_view(BitsState.from_query(request.args)))
