"""The view models of a phone."""

from dataclasses import dataclass

from flask import g, url_for

from webapp.lessons.lesson import Step
from webapp.models.prediction import Prediction, Verdict
from webapp.room.activities.base.activity import ActivityView
from webapp.room.activities.lesson_step import LessonStep
from webapp.web.app_state import get_app_state
from webapp.web.lesson_player import get_player
from webapp.web.visible_models import can_use_model


@dataclass(frozen=True)
class PlayView:
    version: str
    activity: ActivityView
    is_frozen: bool
    # Only for the activity "lesson_step".
    lesson_step: Step | None


@dataclass(frozen=True)
class NotificationView:
    """For a phone on another page."""

    version: str
    is_visible: bool


@dataclass(frozen=True)
class PredictionView:
    prediction: Prediction
    inspect_url: str | None


@dataclass(frozen=True)
class SubmissionView:
    play: PlayView
    verdict: Verdict | None
    needs_review: bool
    inspect_url: str | None


def build_view() -> PlayView:
    room = get_app_state().room
    # Read first, so that a change during rendering is fetched by the next poll.
    version = room.get_phone_version()
    activity = room.activities.current
    is_frozen = room.activities.frozen is not None
    content = None if is_frozen else activity.build_phone_view(g.guest)
    lesson_step = get_player().current_step if isinstance(activity, LessonStep) else None
    return PlayView(version, activity.wrap_view(content), is_frozen, lesson_step)


def build_submission_view(drawing_id: int, model_name: str | None) -> SubmissionView:
    drawings = get_app_state().room.drawings
    # Only the presenter may open a stored drawing. For a guest, play.js adds the strokes to the URL instead.
    sample = f"drawing-{drawing_id}" if g.is_presenter else None
    return SubmissionView(
        play=build_view(),
        verdict=drawings.get_initial_verdict(drawing_id),
        needs_review=drawings.get(drawing_id).state == "waiting",
        inspect_url=build_inspect_url(model_name, sample),
    )


def build_inspect_url(model_name: str | None, sample: str | None = None) -> str | None:
    """Return the Draw page's URL for `model_name`, or None if this visitor may not use that model."""
    if model_name and can_use_model(model_name):
        return url_for("draw.show_page", model=model_name, sample=sample)
    return None
