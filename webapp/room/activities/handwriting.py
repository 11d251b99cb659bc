"""Teach it our handwriting: fine-tune a copy of a digit model on the room's digits, and compare before and after."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from msgspec import field
from msgspec.structs import replace

from webapp.datasets.dataset import Dataset
from webapp.errors import InputError
from webapp.models.model import Model
from webapp.models.prediction import Verdict
from webapp.room.activities.base.activity import FormFields
from webapp.room.activities.base.context import ActivityContext
from webapp.room.activities.base.drawing import validate_digits
from webapp.room.activities.base.settings import Settings
from webapp.room.activities.base.teaching import (
    CollectionView,
    TeachingActivity,
    TeachingState,
    TrainingRequest,
    get_final_evaluation,
)
from webapp.room.drawings import Drawing
from webapp.training.fine_tuning import FINE_TUNING_PRESET, build_fine_tuning_config
from webapp.training.live.run import Run
from webapp.training.split import MIN_PER_CLASS
from webapp.translations import N_

MAX_MISTAKES_SHOWN = 60


class HandwritingSettings(Settings, frozen=True):
    # The name of the initial model.
    start: str = "classic"
    # It is trained and tested on these digits, from every round.
    ask: list[str] = field(default_factory=list)
    prompt: str = ""

    def validate(self) -> Self:
        return replace(self, ask=validate_digits(self.ask))


class HandwritingState(TeachingState, frozen=True):
    start: str | None = None


@dataclass(frozen=True)
class Score:
    correct_count: int
    total_count: int
    mnist_accuracy: float | None

    @property
    def accuracy(self) -> float:
        return self.correct_count / self.total_count


@dataclass(frozen=True)
class Mistake:
    """A test drawing that was misclassified before fine-tuning, after it, or both."""

    drawing: Drawing
    label_before: int
    verdict_after: Verdict
    is_corrected: bool


@dataclass(frozen=True)
class Comparison:
    before: Score
    after: Score
    is_split_by_writer: bool
    # The requested digits that wait for review, and so are in neither score.
    waiting_count: int
    # `mistakes` has only those that the projector may show.
    mistake_count: int
    mistakes: list[Mistake]
    learning_curve: dict[int, float]

    @property
    def gain(self) -> int:
        return self.after.correct_count - self.before.correct_count


@dataclass(frozen=True)
class ResultsView:
    run: Run
    comparison: Comparison | None


class Handwriting(TeachingActivity[HandwritingSettings, HandwritingState]):
    settings_type = HandwritingSettings
    state_type = HandwritingState
    MODEL_FIELDS = ("start",)

    @classmethod
    def create_state(cls, context: ActivityContext, settings: HandwritingSettings) -> HandwritingState:
        _get_initial_model(context, settings.start)
        return HandwritingState()

    @property
    def requested_classes(self) -> list[str]:
        return self.settings.ask

    @property
    def presets(self) -> list[str]:
        return [FINE_TUNING_PRESET]

    def has_enough_drawings(self, counts: list[int]) -> bool:
        return max(counts) >= MIN_PER_CLASS

    def build_training_request(self, dataset: Dataset, fields: FormFields) -> TrainingRequest:
        if not self.has_enough_drawings(np.bincount(dataset.labels, minlength=1).tolist()):
            raise InputError(
                N_("Collect at least %(fewest)s drawings of the same digit, then train."), fewest=MIN_PER_CLASS
            )
        name = self.current_settings.start
        model = _get_initial_model(self.context, name)
        return TrainingRequest(build_fine_tuning_config(model), f"{FINE_TUNING_PRESET} ({name})", model)

    def build_projector_view(self) -> CollectionView | ResultsView:
        runs = self.list_runs()
        if self.phase == "collecting" or not runs:
            return CollectionView(self.group_drawings_by_class())
        return ResultsView(runs[-1], self._build_comparison(runs[-1]))

    def _build_comparison(self, run: Run) -> Comparison | None:
        attempt = self.get_attempt(run)
        evaluation = get_final_evaluation(run)
        if not (evaluation and run.model and attempt.initial_predictions):
            return None
        labels = evaluation.dataset.labels
        correct_before = labels == attempt.initial_predictions
        correct_after = labels == evaluation.predicted_labels
        mistake_rows = np.flatnonzero(~(correct_before & correct_after)).tolist()
        drawings = self.list_held_out_drawings(run)
        waiting_counts = self.context.drawings.count_labels(collection=self.COLLECTION, state="waiting")
        return Comparison(
            before=Score(int(correct_before.sum()), len(labels), attempt.initial_mnist_accuracy),
            after=Score(int(correct_after.sum()), len(labels), run.model.scores["test_accuracy"]),
            is_split_by_writer=attempt.is_split_by_writer,
            waiting_count=sum(waiting_counts[digit] for digit in self.requested_classes),
            mistake_count=len(mistake_rows),
            mistakes=[
                Mistake(drawing, attempt.initial_predictions[row], evaluation.verdicts[row], bool(correct_after[row]))
                for row in mistake_rows[:MAX_MISTAKES_SHOWN]
                if (drawing := drawings[row])
            ],
            learning_curve=self.compute_learning_curve(),
        )


def _get_initial_model(context: ActivityContext, name: str) -> Model:
    model = context.get_digit_model(name)
    if context.is_trained_on_group(model):
        raise InputError(
            N_("%(name)s has already learned from this room, so the test would be unfair. Choose another."), name=name
        )
    return model
