"""Routes of the data page."""

from flask import Blueprint, render_template, request

from webapp.web.access.roles import Role, require_role
from webapp.web.pages.data.state import DataState
from webapp.web.pages.data.view import build_view

blueprint = Blueprint("data", __name__)


@blueprint.get("/data")
@require_role(Role.GUEST)
def show_page() -> str:
    return render_template("data/page.html", view=build_view(DataState.from_query(request.args)))
