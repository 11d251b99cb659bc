"""The kiosk's form fields. They cannot name a saved model, a sample or a picture, as other pages' fields can."""

from dataclasses import dataclass

from webapp.explain.learning.digit_task import History
from webapp.options import ChoiceOption
from webapp.translations import N_
from webapp.web.page_state import PageState, url_field
from webapp.web.pages.learn.state import LABEL, format_history, parse_history

STEP = ChoiceOption("step", N_("The view"), ("invite", "draw", "inside", "learn"))


@dataclass(frozen=True)
class KioskState(PageState):
    step: str = url_field("step", STEP.parse, "invite")
    strokes_json: str = url_field("strokes", str, "")
    label: int | None = url_field("label", LABEL.parse, None)
    history: History = url_field("history", parse_history, (), format_history)
