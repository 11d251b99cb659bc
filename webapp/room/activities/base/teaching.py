"""The base class of activities in which the room collects drawings, trains a model on them and tests it."""

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any

from msgspec import Struct, field

from webapp.datasets.class_names import to_class_key
from webapp.datasets.dataset import Dataset
from webapp.errors import UserError
from webapp.models.evaluation import Evaluation, get_mnist_accuracy
from webapp.models.model import Model
from webapp.room.activities.base.activity import FormFields, PresenterActions, State
from webapp.room.activities.base.drawing import DrawingActivity
from webapp.room.activities.base.settings import Settings
from webapp.room.drawings import Drawing
from webapp.room.visibility import compute_digests
from webapp.training.config import TrainingConfig
from webapp.training.live.run import Run
from webapp.training.presets import FROM_NOTHING
from webapp.training.split import compute_held_out_mask, is_split_by_writer


class Attempt(Struct, frozen=True):
    """The record of one training run."""

    run_name: str
    drawing_count: int
    # The ids of the test set's drawings, in the order of `Run.held_out_evaluation`.
    held_out_ids: list[int]
    is_split_by_writer: bool
    # When fine-tuning: the initial model's predicted labels for the test set, and its accuracy on MNIST.
    initial_predictions: list[int] | None = None
    initial_mnist_accuracy: float | None = None


class TeachingState(State, frozen=True):
    attempts: list[Attempt] = field(default_factory=list)
    # "reveal" and the trained presets, since collecting last began.
    completed_steps: list[str] = field(name="done", default_factory=list)


@dataclass(frozen=True)
class TeachingPhoneView:
    # The classes to draw, in order. It is empty unless the phase is "collecting".
    prompts: list[str]
    can_test: bool
    is_training: bool


@dataclass(frozen=True)
class TeachingControlsView:
    last_run_id: int | None
    is_training: bool
    live_model: str | None
    unrevealed_count: int


@dataclass(frozen=True)
class CollectionView:
    """The projector's view while the room draws."""

    drawings_by_class: dict[str, list[Drawing]]


@dataclass(frozen=True)
class TrainingRequest:
    config: TrainingConfig
    run_name: str
    initial_model: Model | None = None


class TeachingActivity[SettingsT: Settings = Any, StateT: TeachingState = Any](DrawingActivity[SettingsT, StateT], ABC):
    """It alternates between the phases "collecting" and "trained"."""

    INITIAL_PHASE = "collecting"

    @property
    @abstractmethod
    def requested_classes(self) -> list[str]:
        """The classes that phones are asked to draw."""

    @property
    @abstractmethod
    def presets(self) -> list[str]:
        """The presets that a clicker trains, in order."""

    @abstractmethod
    def has_enough_drawings(self, counts: list[int]) -> bool:
        """Return whether training can start with `counts` drawings of the `requested_classes`."""

    @abstractmethod
    def build_training_request(self, dataset: Dataset, fields: FormFields) -> TrainingRequest:
        """Raise an InputError if `dataset` is too small."""

    @property
    def presenter_actions(self) -> PresenterActions:
        return {
            "collect": lambda _: self.update("collecting", completed_steps=[]),
            "results": lambda _: self.update("trained"),
            "reveal": self._reveal_drawings,
            "train": self._start_training,
        }

    @property
    def next_action(self) -> str | None:
        collected = self.group_drawings_by_class().values()
        has_unrevealed = any(not drawing.revealed for drawing in chain(*collected))
        if has_unrevealed and "reveal" not in self.state.completed_steps and not self.context.is_frozen:
            return "reveal"
        # During this activity's own run "train" does nothing, so an early click does not skip the next preset.
        run = self.context.runs.active
        can_train = run is None or (self.is_training and run.state == "running")
        is_ready = self.untrained_presets and self.has_enough_drawings(list(map(len, collected)))
        return "train" if can_train and is_ready else None

    @property
    def live_model(self) -> str | None:
        return self.inspecting_model if self.phase == "trained" and not self.is_training else None

    @property
    def inspecting_model(self) -> str | None:
        return next((run.name for run in reversed(self.list_runs()) if run.state == "finished"), None)

    @property
    def needs_guests(self) -> bool:
        return self.phase == "collecting" or self.live_model is not None

    @property
    def is_training(self) -> bool:
        return any(run.is_active for run in self.list_runs())

    @property
    def untrained_presets(self) -> list[str]:
        return [preset for preset in self.presets if preset not in self.state.completed_steps]

    def list_runs(self, preset: str | None = None) -> list[Run]:
        """Return this activity's runs that have not been deleted, oldest first."""
        run_by_name = {run.name: run for run in self.context.runs.all if run.group_id == self.context.group_id}
        runs = [run_by_name[attempt.run_name] for attempt in self.state.attempts if attempt.run_name in run_by_name]
        return [run for run in runs if preset in (None, run.config_record["preset"])]

    def get_attempt(self, run: Run) -> Attempt:
        return next(attempt for attempt in self.state.attempts if attempt.run_name == run.name)

    def compute_learning_curve(self, preset: str | None = None) -> dict[int, float]:
        """Return the test accuracy by number of drawings."""
        return {
            self.get_attempt(run).drawing_count: evaluation.accuracy
            for run in self.list_runs(preset)
            if (evaluation := get_final_evaluation(run))
        }

    def group_drawings_by_class(self) -> dict[str, list[Drawing]]:
        """Return the approved drawings of each of the `requested_classes`, newest first."""
        drawings = self.context.drawings.find(collection=self.COLLECTION, state="approved")
        class_by_label = self.context.drawings.match_labels(self.requested_classes)
        return {
            name: [drawing for drawing in drawings if class_by_label.get(drawing.label) == name]
            for name in self.requested_classes
        }

    def list_held_out_drawings(self, run: Run) -> list[Drawing | None]:
        """Return the test set of `run`, with None for each drawing that the projector may not show."""
        visible = self.context.drawings.find(collection=self.COLLECTION, state="approved", revealed=True)
        return list(map({drawing.id: drawing for drawing in visible}.get, self.get_attempt(run).held_out_ids))

    def build_phone_view(self, guest: int) -> TeachingPhoneView:
        prompts = self._sort_classes_by_need(guest) if self.phase == "collecting" else []
        return TeachingPhoneView(prompts, self.live_model is not None, self.is_training)

    def build_controls_view(self) -> TeachingControlsView:
        runs = self.list_runs()
        unrevealed_count = self.context.drawings.count(collection=self.COLLECTION, state="approved", revealed=False)
        return TeachingControlsView(runs[-1].id if runs else None, self.is_training, self.live_model, unrevealed_count)

    def get_phone_version(self) -> object:
        runs = self.list_runs()
        return f"{any(run.is_active for run in runs):d}{len(runs)}"

    def get_projector_version(self) -> object:
        run = self.context.runs.active
        return f"{self.get_phone_version()}-{len(run.history) if run else ''}"

    def _sort_classes_by_need(self, guest: int) -> list[str]:
        """Sort by the count of `guest`, then by the room's count. Ties are rotated, so guests start differently."""
        guest_counts = self._count_drawings_by_class(guest=guest)
        room_counts = self._count_drawings_by_class()
        classes = self.requested_classes
        offset = guest % len(classes)
        return sorted(classes[offset:] + classes[:offset], key=lambda name: (guest_counts[name], room_counts[name]))

    def _count_drawings_by_class(self, **columns: object) -> Counter[str]:
        counts = self.context.drawings.count_labels(collection=self.COLLECTION, state="approved", **columns)
        class_by_key = {to_class_key(name): name for name in self.requested_classes}
        return Counter(class_by_key.get(to_class_key(label), label) for label in counts.elements())

    def _reveal_drawings(self, fields: FormFields) -> None:
        self.context.check_not_frozen()
        self.context.drawings.reveal(drawing.id for drawing in chain(*self.group_drawings_by_class().values()))
        self.update(completed_steps=sorted({*self.state.completed_steps, "reveal"}))

    def _start_training(self, fields: FormFields) -> None:
        if self.is_training:
            self.update("trained")
            return
        context = self.context
        dataset, ids = context.drawings.build_dataset(self.classes, self.requested_classes, collection=self.COLLECTION)
        request = self.build_training_request(dataset, fields)
        model = request.initial_model
        held_out = compute_held_out_mask(dataset)
        initial_predictions = Evaluation(model, dataset[held_out]).predicted_labels.tolist() if model else None
        initial_accuracy = get_mnist_accuracy(model) if model else None
        group_id, digests = context.visibility.trace_origin(compute_digests(dataset.images), model)
        run = context.runs.start(
            request.config,
            dataset,
            initial_model=model,
            name=request.run_name,
            group_id=group_id,
            drawings=digests,
            # Only this preset's weights are shown as they change.
            is_paced=request.config.preset == FROM_NOTHING.preset,
        )
        held_out_ids = list(compress(ids, held_out))
        attempt = Attempt(
            run.name, len(dataset), held_out_ids, is_split_by_writer(dataset), initial_predictions, initial_accuracy
        )
        completed_steps = sorted({*self.state.completed_steps, request.config.preset})
        try:
            context.models.set_shared(run.name)
            self.update("trained", attempts=[*self.state.attempts, attempt], completed_steps=completed_steps)
        except UserError:
            # Run names are never reused, so this one can stay in the shared list.
            context.runs.delete(run)
            raise


def get_final_evaluation(run: Run) -> Evaluation | None:
    """Return the evaluation of `run` on its test set, if it has finished."""
    return run.held_out_evaluation if run.state == "finished" else None
