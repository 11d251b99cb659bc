"""Routes of the Learn page."""

from flask import Blueprint, render_template, request

from webapp.web.access.roles import Role, require_role
from webapp.web.pages.learn.state import LearnState
from webapp.web.pages.learn.view import build_view

blueprint = Blueprint("learn", __name__, url_prefix="/learn")


@blueprint.get("")
@require_role(Role.GUEST)
def show_page() -> str:
    return render_template("learn/page.html", view=build_view(LearnState.from_query(request.args)))


@blueprint.get("/figure")
@require_role(Role.GUEST)
def show_figure() -> str:
    return render_template("learn/view.html", view=build_view(LearnState.from_query(request.args)))
