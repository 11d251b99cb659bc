"""Build the kiosk's view model from those of the Draw and Learn pages."""

from dataclasses import dataclass

import numpy as np

from webapp.datasets.dataset import DIGITS
from webapp.datasets.synthetic.handwriting import generate_strokes
from webapp.datasets.synthetic.letterforms import LETTERFORMS
from webapp.explain.learning.digit_task import Digit, History
from webapp.explain.learning.notebook_source import load_notebook_source, report_notebook_errors
from webapp.preprocessing.normalization import IMAGE_SIZE
from webapp.web.figures import images
from webapp.web.figures.output_bars import Bar
from webapp.web.pages.draw import view as draw_view
from webapp.web.pages.draw.state import CANVAS_SIZE, DrawState
from webapp.web.pages.kiosk.state import KioskState
from webapp.web.pages.learn.digit_view import DigitTraining, train_digit_network
from webapp.web.pages.learn.state import LearnState

DISPLAYED_NEURON_COUNT = 16


@dataclass(frozen=True)
class LearningScreen:
    training: DigitTraining
    is_correct: bool
    bars: list[Bar]
    # The weight changes of the `neuron_count` hidden neurons that changed most.
    weight_change_url: str
    test_score: tuple[int, int] | None

    neuron_count = DISPLAYED_NEURON_COUNT


@dataclass(frozen=True)
class KioskView:
    state: KioskState
    # The template to display: `state.step`, except that "learn" first needs a drawing ("draw") and a label ("label").
    screen: str
    draw: draw_view.DrawView
    is_blank: bool
    learning: LearningScreen | None
    example_strokes: list[list[list[int]]]


def build_view(state: KioskState) -> KioskView:
    tab = "network" if state.step in ("invite", "inside") else "closed"
    draw = draw_view.build_view(DrawState(strokes_json=state.strokes_json, tab=tab))
    is_blank = not draw.pixels.any()
    screen = state.step
    learning = None
    if screen == "learn":
        if is_blank:
            screen = "draw"
        elif state.label is None:
            screen = "label"
        else:
            learning = _build_learning_screen(Digit.from_image(draw.pixels, state.label), state.history)
    return KioskView(state, screen, draw, is_blank, learning, _generate_example_strokes())


@report_notebook_errors()
def _build_learning_screen(user_digit: Digit, history: History) -> LearningScreen:
    training = train_digit_network(load_notebook_source(), LearnState(history=history), user_digit)
    outputs = training.output_change.after.tolist()
    neuron_indices = np.abs(training.wih_change).sum(axis=1).argsort()[-DISPLAYED_NEURON_COUNT:]
    changes = training.wih_change[np.sort(neuron_indices)]
    return LearningScreen(
        training,
        is_correct=training.prediction_after == user_digit.label,
        bars=[
            Bar(digit, name, outputs[digit], digit == training.prediction_after) for digit, name in enumerate(DIGITS)
        ],
        weight_change_url=images.render_diverging(changes.T.reshape(IMAGE_SIZE, IMAGE_SIZE, -1)),
        test_score=training.score_test_digits() if history else None,
    )


def _generate_example_strokes() -> list[list[list[int]]]:
    """Generate a random digit in its most common letterform, centered on the canvas."""
    rng = np.random.default_rng()
    strokes = generate_strokes(LETTERFORMS[int(rng.integers(len(DIGITS)))][0], rng)
    points = np.concatenate(strokes)
    center = (points.min(axis=0) + points.max(axis=0)) / 2
    scale = 0.7 * CANVAS_SIZE / np.ptp(points, axis=0).max()
    return [((stroke - center) * scale + CANVAS_SIZE / 2).astype(int).tolist() for stroke in strokes]
