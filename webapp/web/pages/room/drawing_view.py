"""The view model of a drawing's card."""

from dataclasses import dataclass

from webapp.datasets.dataset import DIGITS
from webapp.errors import InputError
from webapp.models.prediction import Verdict, predict
from webapp.models.store import DEFAULT_MODEL
from webapp.preprocessing.pipeline import preprocess_strokes
from webapp.preprocessing.strokes import load_strokes
from webapp.room.activities.base.activity import NO_SUCH_ACTIVITY_MESSAGE
from webapp.room.activities.base.drawing import DrawingActivity
from webapp.room.drawings import DIGIT_COLLECTION, Drawing
from webapp.web.app_state import get_app_state


@dataclass(frozen=True)
class DrawingView:
    drawing: Drawing
    is_digit: bool
    label_choices: list[str]
    # Both are None if no model has the drawing's classes yet.
    model_name: str | None
    verdict: Verdict | None


def build_drawing_view(drawing_id: int) -> DrawingView:
    room = get_app_state().room
    drawing = room.drawings.get(drawing_id)
    verdict = None
    if model_name := find_model_name(drawing):
        pixels = preprocess_strokes(load_strokes(room.drawings.get_strokes(drawing_id)))
        verdict = predict(room.models.get(model_name), pixels).verdict
    is_digit = drawing.collection == DIGIT_COLLECTION
    return DrawingView(drawing, is_digit, list_label_choices(drawing), model_name, verdict)


def find_model_name(drawing: Drawing) -> str | None:
    fallback = DEFAULT_MODEL if drawing.collection == DIGIT_COLLECTION else None
    return _find_activity(drawing).inspecting_model or fallback


def list_label_choices(drawing: Drawing) -> list[str]:
    classes = DIGITS if drawing.collection == DIGIT_COLLECTION else _find_activity(drawing).classes
    return list(dict.fromkeys([*classes, *filter(None, [drawing.asked, drawing.label])]))


def _find_activity(drawing: Drawing) -> DrawingActivity:
    """Return the projected activity if it uses the collection of `drawing`, else the activity that it was sent in."""
    activities = get_app_state().room.activities
    for activity in activities.projected, activities.get(drawing.activity):
        if isinstance(activity, DrawingActivity) and drawing.collection == activity.COLLECTION:
            return activity
    raise InputError(NO_SUCH_ACTIVITY_MESSAGE)
