"""Routes under /lessons: the list, the printouts, starting a lesson, and its steps."""

from typing import cast
from urllib.parse import urlsplit

from flask import Blueprint, Flask, abort, after_this_request, redirect, render_template, request, send_file, url_for
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue
from werkzeug import Response

from webapp.lessons.lesson import Lesson, Step
from webapp.lessons.lesson_file import read_lesson
from webapp.lessons.player import Player
from webapp.lessons.validation import validate_lesson
from webapp.web.access.roles import enter_presenter_request, renew_presenter_cookie
from webapp.web.app_state import get_app_state
from webapp.web.lesson_player import EXTENSION_KEY, get_player
from webapp.web.pages.lessons import notes, pairing, projector
from webapp.web.pages.lessons.figures import FIGURES, start_run
from webapp.web.pages.lessons.step_view import build_step_view
from webapp.web.pages.lessons.view import (
    LessonListView,
    PreviewView,
    PrintoutView,
    build_current_step_url,
    build_follow_url,
    build_start_view,
    build_step_url,
)
from webapp.web.visible_models import get_model

PREFETCH_HEADERS = ("Sec-Purpose", "Purpose", "X-Moz")

blueprint = Blueprint("lessons", __name__)
blueprint.add_app_template_global(build_step_url)
blueprint.add_app_template_global(build_current_step_url)
for module in projector, notes, pairing:
    blueprint.register_blueprint(module.blueprint)


@blueprint.record_once
def create_player(setup: BlueprintSetupState) -> None:
    """Also validate the lesson of --lesson, which requires that the figures' pages are already registered."""
    app = cast(Flask, setup.app)
    state = app.extensions["glassnet"]
    custom_lesson = read_lesson(state.options.lesson) if state.options.lesson else None
    app.extensions[EXTENSION_KEY] = Player(lambda: state.room, FIGURES, start_run, custom_lesson, state.allows_guests)
    if custom_lesson:
        with enter_presenter_request(app):
            validate_lesson(custom_lesson, FIGURES, get_model)


@blueprint.get("/lessons")
def show_page() -> str:
    player = get_player()
    view = LessonListView([*player.lessons.values()], player.get_snapshot(), get_app_state().allows_guests)
    return render_template("lessons/list.html", view=view)


@blueprint.get("/lessons/<name>")
def show_plan(name: str) -> str:
    return render_template("lessons/plan.html", view=PrintoutView(_get_lesson(name)))


@blueprint.get("/lessons/<name>/worksheet")
def show_worksheet(name: str) -> str:
    view = PrintoutView(_get_lesson(name), shows_answers=request.args.get("answers") != "off")
    return render_template("lessons/worksheet.html", view=view)


@blueprint.get("/lessons/<name>/file")
def download_lesson(name: str) -> Response:
    path = _get_lesson(name).path.resolve()
    return send_file(path, "application/toml", as_attachment=True, max_age=0) if path.exists() else abort(404)


@blueprint.get("/lessons/<name>/restart")
def confirm_restart(name: str) -> str:
    lesson, step = _get_step(name, request.args.get("step", 1, type=int))
    return render_template("lessons/start.html", view=build_start_view(lesson, step))


@blueprint.post("/lessons/<name>/restart")
def restart_lesson(name: str) -> Response:
    """The field `class` is "same" or "new". It counts only if `group` is the room's, so a stale form wipes nothing."""
    lesson, step = _get_step(name, request.form.get("step", 1, type=int))
    room = get_app_state().room
    with room.lock:
        choice = request.form.get("class") if request.form.get("group") == room.group_id else None
        if choice not in ("same", "new") and get_player().needs_confirmation(lesson):
            return redirect(url_for(".confirm_restart", name=name, step=step.number), 303)
        if choice == "new":
            # A wipe that fails may have replaced the presenter secret.
            after_this_request(renew_presenter_cookie)
            with room.keys.preserve_presenter_secret():
                room.wipe()
        get_player().go_to_step(lesson, step, restart=True)
    return redirect(build_follow_url(get_player().get_snapshot()), 303)


@blueprint.get("/lessons/<name>/<int:number>")
def show_step(name: str, number: int) -> ResponseReturnValue:
    """Move the live lesson to this step, or start the lesson if that needs no confirmation.

    The URL fields `follow` and `preview` leave the player unchanged: they show its current step, or describe this one.
    """
    lesson, step = _get_step(name, number)
    player = get_player()
    if any("prefetch" in request.headers.get(header, "") for header in PREFETCH_HEADERS):
        # A browser discards a failed prefetch, and repeats the request if the user opens the link.
        return "", 503
    if "follow" not in request.args:
        if "preview" in request.args or not _is_same_origin_get():
            return render_template("lessons/preview.html", view=PreviewView(lesson, step))
        with get_app_state().room.lock:
            snapshot = player.get_snapshot()
            if not (snapshot and snapshot.lesson is lesson) and player.needs_confirmation(lesson):
                return render_template("lessons/start.html", view=build_start_view(lesson, step))
            player.go_to_step(lesson, step)
    snapshot = player.get_snapshot()
    if not snapshot or snapshot.step is not step:
        return redirect(build_follow_url(snapshot), 303)
    return render_template("lessons/step.html", view=build_step_view(snapshot, request.args))


def _get_lesson(name: str) -> Lesson:
    return get_player().lessons.get(name) or abort(404)


def _get_step(lesson_name: str, number: int) -> tuple[Lesson, Step]:
    lesson = _get_lesson(lesson_name)
    return lesson, lesson.get_step(number) or abort(404)


def _is_same_origin_get() -> bool:
    """The presenter's SameSite=Lax cookie is also sent when another site links here, so it proves no intent."""
    return (
        request.method == "GET"
        and request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        and urlsplit(request.referrer or request.url).netloc == request.host
    )
