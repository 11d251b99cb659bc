"""Teach it anything: the presenter names some classes, the room draws them, and a classifier is trained on them."""

from dataclasses import dataclass
from typing import Self

from msgspec import field
from msgspec.structs import replace

from webapp.datasets.class_names import validate_class_names
from webapp.datasets.dataset import Dataset
from webapp.errors import InputError
from webapp.models.prediction import Verdict
from webapp.models.score_text import explain_chance_score
from webapp.network.layers import Array
from webapp.options import ChoiceOption
from webapp.room.activities.base.activity import FormFields
from webapp.room.activities.base.context import ActivityContext
from webapp.room.activities.base.settings import Settings
from webapp.room.activities.base.teaching import (
    CollectionView,
    TeachingActivity,
    TeachingState,
    TrainingRequest,
    get_final_evaluation,
)
from webapp.room.drawings import OWN_COLLECTION, Drawing
from webapp.room.visibility import WithheldCount
from webapp.training.live.run import Run
from webapp.training.options import build_config
from webapp.training.presets import FROM_NOTHING, HEAD_START
from webapp.training.split import MIN_PER_CLASS, check_classes
from webapp.translations import N_

MIN_CLASSES = 2
MAX_CLASSES = 6
PRESET = ChoiceOption("preset", N_("Preset"), (HEAD_START.preset, FROM_NOTHING.preset))
# The list of classes in a run's name is truncated to this length.
MAX_CLASS_LIST_LENGTH = 24
MAX_MISTAKES_SHOWN = 40


class OwnClassesSettings(Settings, frozen=True):
    classes: list[str] = field(default_factory=list)
    # A clicker trains these in order. The presenter's buttons always offer both.
    presets: list[str] = field(default_factory=lambda: [FROM_NOTHING.preset, HEAD_START.preset])

    def validate(self) -> Self:
        presets = [PRESET.read({"preset": name}) for name in self.presets]
        if not MIN_CLASSES <= len(self.classes) <= MAX_CLASSES:
            raise InputError(
                N_("Name from %(fewest)s to %(most)s things, one in each box."), fewest=MIN_CLASSES, most=MAX_CLASSES
            )
        return replace(self, classes=list(validate_class_names(self.classes)), presets=presets)


class OwnClassesState(TeachingState, frozen=True):
    # A copy of the setting, from which the presenter's form is filled in next time.
    classes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class EvaluationView:
    correct_count: int
    total_count: int
    accuracy: float
    # Shape (classes, classes): true class by predicted class.
    confusion_matrix: list[list[int]]
    # None replaces a drawing that the projector may not show.
    mistakes: list[tuple[Drawing | None, Verdict]]
    learning_curve: dict[int, float]
    # Empty unless the accuracy is no better than chance.
    chance_warning: str


@dataclass(frozen=True)
class RunView:
    run: Run
    withheld: WithheldCount
    # By class: the 784 weights of its output neuron, for a network without hidden layers.
    class_weights: dict[str, Array]
    evaluation: EvaluationView | None


@dataclass(frozen=True)
class ResultsView:
    latest_run_by_preset: dict[str, RunView]
    # Of the latest run. None if there is none.
    is_split_by_writer: bool | None


class OwnClasses(TeachingActivity[OwnClassesSettings, OwnClassesState]):
    settings_type = OwnClassesSettings
    state_type = OwnClassesState
    COLLECTION = OWN_COLLECTION

    @classmethod
    def create_state(cls, context: ActivityContext, settings: OwnClassesSettings) -> OwnClassesState:
        return OwnClassesState(classes=settings.classes)

    @property
    def classes(self) -> list[str]:
        return self.settings.classes

    @property
    def requested_classes(self) -> list[str]:
        return self.settings.classes

    @property
    def presets(self) -> list[str]:
        return self.settings.presets

    def has_enough_drawings(self, counts: list[int]) -> bool:
        return min(counts) >= MIN_PER_CLASS

    def build_training_request(self, dataset: Dataset, fields: FormFields) -> TrainingRequest:
        check_classes(dataset)
        preset = PRESET.read(fields, next(iter(self.untrained_presets), None))
        class_list = ", ".join(self.classes)
        if len(class_list) > MAX_CLASS_LIST_LENGTH:
            class_list = class_list[:MAX_CLASS_LIST_LENGTH] + "…"
        return TrainingRequest(build_config({"preset": preset}, dataset), f"{preset} ({class_list})")

    def build_projector_view(self) -> CollectionView | ResultsView:
        if self.phase == "collecting":
            return CollectionView(self.group_drawings_by_class())
        runs = self.list_runs()
        latest_runs = {run.config_record["preset"]: run for run in runs}
        return ResultsView(
            {preset: self._build_run_view(preset, run) for preset, run in latest_runs.items()},
            self.get_attempt(runs[-1]).is_split_by_writer if runs else None,
        )

    def _build_run_view(self, preset: str, run: Run) -> RunView:
        model = run.model
        withheld = self.context.visibility.count_withheld(model) if model else WithheldCount()
        class_weights = {}
        if model and run.has_model and preset == FROM_NOTHING.preset and not withheld:
            class_weights = dict(zip(self.classes, model.network.trainable_layers[0].weights.T, strict=False))
        return RunView(run, withheld, class_weights, self._build_evaluation_view(preset, run))

    def _build_evaluation_view(self, preset: str, run: Run) -> EvaluationView | None:
        if not (run.model and (evaluation := get_final_evaluation(run))):
            return None
        drawings = self.list_held_out_drawings(run)
        mistake_rows = evaluation.misclassified_rows.tolist()
        return EvaluationView(
            correct_count=len(evaluation.dataset) - len(mistake_rows),
            total_count=len(evaluation.dataset),
            accuracy=evaluation.accuracy,
            confusion_matrix=evaluation.confusion_matrix.tolist(),
            mistakes=[(drawings[row], evaluation.verdicts[row]) for row in mistake_rows[:MAX_MISTAKES_SHOWN]],
            learning_curve=self.compute_learning_curve(preset),
            chance_warning=explain_chance_score(run.model.scores),
        )
