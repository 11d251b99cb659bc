"""The view "digit": step through one update of the 784-100-10 network, on the user's digit or an MNIST digit."""

from dataclasses import dataclass, replace
from itertools import accumulate

from webapp.explain.learning import digit_task
from webapp.explain.learning.digit_task import USER_DIGIT, Checkpoint, Digit
from webapp.explain.learning.notebook_source import NotebookSource
from webapp.explain.learning.output_change import OutputChange, measure_output_change
from webapp.explain.learning.tracing import trace_update
from webapp.network.layers import Array
from webapp.preprocessing.normalization import IMAGE_SIZE
from webapp.preprocessing.pipeline import preprocess_strokes
from webapp.preprocessing.strokes import load_strokes
from webapp.web.figures import images
from webapp.web.figures.large_network import LargeDiagram, build_large_diagram
from webapp.web.figures.learning_charts import HistoryChart, build_history_chart
from webapp.web.pages.learn.debugger import (
    DEFAULT_LEARNING_RATE,
    Debugger,
    UpdateSummary,
    build_debugger,
    summarize_update,
)
from webapp.web.pages.learn.state import LearnState, format_history


@dataclass(frozen=True)
class DigitTraining:
    """The effect of the last entry of a history on the user's digit. The kiosk displays it too."""

    user_digit: Digit
    checkpoint: Checkpoint
    output_change: OutputChange
    # Shape (100, 784).
    wih_change: Array
    prediction_before: int
    prediction_after: int
    example_count: int
    ends_with_user_digit: bool
    # The `history` field with one more entry, or "" if that would exceed its limits. The keys are numbers of digits.
    history_with_user_digit: str
    histories_with_mnist: dict[int, str]

    def score_test_digits(self) -> tuple[int, int]:
        """Return the number of correct predictions and the number of test digits."""
        return digit_task.count_correct_predictions(self.checkpoint.network), digit_task.TEST_DIGIT_COUNT


@dataclass(frozen=True)
class DigitView:
    state: LearnState
    debugger: Debugger
    training: DigitTraining
    diagram: LargeDiagram
    user_digit_url: str
    label: int | None
    is_blank: bool
    # Stepping needs a drawing and its label.
    is_ready: bool
    # The `history` field for a new drawing or label: the MNIST entries so far, then the new digit.
    history_for_new_digit: str
    wih_change: Array | None
    output_chart: HistoryChart
    summary: UpdateSummary
    is_forgetting: bool
    test_score: tuple[int, int] | None


def train_digit_network(source: NotebookSource, state: LearnState, user_digit: Digit) -> DigitTraining:
    """With an empty `state.history`, the network is untrained and every change is zero."""
    arguments = source, state.seed, state.learning_rate or DEFAULT_LEARNING_RATE, user_digit
    previous = digit_task.train_on_history(*arguments, state.history[:-1])
    checkpoint = digit_task.train_on_history(*arguments, state.history)
    change = measure_output_change(previous.network, checkpoint.network, user_digit.inputs, user_digit.targets)
    return DigitTraining(
        user_digit,
        checkpoint,
        output_change=change,
        wih_change=checkpoint.network.wih - previous.network.wih,
        prediction_before=int(change.before.argmax()),
        prediction_after=int(change.after.argmax()),
        example_count=len(checkpoint.label_outputs) - 1,
        ends_with_user_digit=state.history[-1:] == (USER_DIGIT,),
        history_with_user_digit=format_history((*state.history, USER_DIGIT)),
        histories_with_mnist={count: format_history((*state.history, count)) for count in (1, 10, 100)},
    )


def build_digit_view(source: NotebookSource, state: LearnState) -> DigitView:
    image, label = _load_user_digit(state)
    is_ready = label is not None and bool(image.any())
    user_digit = Digit.from_image(image, label or 0)
    training = train_digit_network(source, state, user_digit)
    checkpoint = training.checkpoint
    change = training.output_change
    example = checkpoint.last_example
    trace = trace_update(source, checkpoint.network_before_last_example, example.inputs, example.targets)
    debugger = build_debugger(source, state if is_ready else LearnState(), trace, user_digit.inputs, change)
    wih_change = training.wih_change if debugger.is_finished else debugger.snapshot.weight_changes.get("wih")
    summary = summarize_update(
        change,
        user_digit.label,
        matches_book=trace.matches_book,
        is_first_update=training.example_count == 1,
        is_misclassified=training.prediction_after != label,
    )
    example_counts = zip(state.history, accumulate(entry or 1 for entry in state.history), strict=True)
    mnist_entries = [entry for entry in state.history if entry != USER_DIGIT]
    return DigitView(
        replace(state, line=debugger.line),
        debugger,
        training,
        diagram=build_large_diagram(
            debugger.snapshot, example if debugger.current_line else user_digit, is_ready, wih_change
        ),
        user_digit_url=images.render_grayscale(user_digit.image.reshape(IMAGE_SIZE, IMAGE_SIZE)),
        label=label,
        is_blank=not image.any(),
        is_ready=is_ready,
        history_for_new_digit=format_history((*mnist_entries, USER_DIGIT)) or format_history((USER_DIGIT,)),
        wih_change=wih_change,
        output_chart=build_history_chart(
            checkpoint.label_outputs, [count for entry, count in example_counts if entry == USER_DIGIT]
        ),
        summary=summary,
        is_forgetting=change.has_moved_away(user_digit.label) and summary.after < summary.before,
        test_score=training.score_test_digits() if debugger.is_finished else None,
    )


def _load_user_digit(state: LearnState) -> tuple[Array, int | None]:
    """Return the image and the label of the drawing, or else of the MNIST sample, or else of the default digit."""
    if state.strokes_json:
        return preprocess_strokes(load_strokes(state.strokes_json)), state.label
    if state.sample:
        return state.sample.image, state.sample.label if state.label is None else state.label
    training_set = digit_task.load_training_set()
    return training_set.images[0], int(training_set.labels[0]) if state.label is None else state.label
