"""Routes of the review page, which lists every drawing: waiting, shown or hidden."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from webapp.web.app_state import get_app_state
from webapp.web.pages.room.review_view import build_review_view
from webapp.web.pages.room.state import ReviewState
from webapp.web.polling import get_unchanged_reply

blueprint = Blueprint("review", __name__, url_prefix="/review")


@blueprint.get("")
def show_review() -> str:
    return render_template("room/review.html", view=build_review_view(ReviewState.from_query(request.args)))


@blueprint.get("/list")
def poll_review_list() -> ResponseReturnValue:
    room = get_app_state().room
    return get_unchanged_reply(room.get_projector_version(), room.group_id) or render_template(
        "room/review_list.html", view=build_review_view(ReviewState.from_query(request.args))
    )
