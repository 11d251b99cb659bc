"""Routes of the draw page."""

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from webapp.errors import InputError
from webapp.models.prediction import is_decisive
from webapp.preprocessing.pipeline import extract_ink
from webapp.translations import N_
from webapp.web.access.guards import read_upload
from webapp.web.access.roles import Role, require_role
from webapp.web.figures.images import to_data_url
from webapp.web.figures.output_bars import build_output_bars
from webapp.web.pages.draw.state import DrawState
from webapp.web.pages.draw.view import build_view

blueprint = Blueprint("draw", __name__)
# The macros in components/prediction.html call these.
blueprint.add_app_template_global(build_output_bars)
blueprint.add_app_template_global(is_decisive)


@blueprint.get("/")
@require_role(Role.GUEST)
def show_page() -> str | Response:
    if "play" in request.args:
        return redirect(url_for("play.show_page"), 303)
    is_first_visit = request.args.keys() <= {"lang"}
    state = DrawState(sample_name="example") if is_first_visit else DrawState.from_query(request.args)
    return render_template("draw/page.html", view=build_view(state))


@blueprint.post("/prediction")
@require_role(Role.GUEST)
def show_prediction() -> str:
    return render_template("draw/prediction.html", view=build_view(DrawState.from_query(request.form)))


@blueprint.post("/picture")
@require_role(Role.GUEST)
def upload_picture() -> str:
    ink = extract_ink(read_upload("image"))
    if ink.getbbox() is None:
        raise InputError(N_("No writing was found in that picture. Try a darker pen, or come closer."))
    return render_template("draw/picture.html", picture_url=to_data_url(ink))
