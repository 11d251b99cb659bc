"""Routes of the glossary page."""

from flask import Blueprint, render_template

from webapp.web.access.roles import Role, require_role
from webapp.web.pages.glossary.terms import TERMS

blueprint = Blueprint("glossary", __name__)


@blueprint.get("/glossary")
@require_role(Role.GUEST)
def show_page() -> str:
    return render_template("glossary.html", terms=TERMS)
