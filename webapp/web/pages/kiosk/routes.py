"""Routes of the kiosk."""

from flask import Blueprint, render_template, request

from webapp.web.pages.kiosk.state import KioskState
from webapp.web.pages.kiosk.view import build_view

blueprint = Blueprint("kiosk", __name__)


@blueprint.get("/")
def show_page() -> str:
    return render_template("kiosk/page.html", view=build_view(KioskState()))


@blueprint.post("/kiosk")
def show_screen() -> str:
    return render_template("kiosk/screen.html", view=build_view(KioskState.from_query(request.form)))
