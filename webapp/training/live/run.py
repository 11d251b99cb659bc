"""A training run as the pages see it, whether it is in progress or was read from the data directory."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from webapp.datasets.dataset import Dataset
from webapp.errors import InputError, Notice, StorageError, UserError
from webapp.models.evaluation import Evaluation
from webapp.models.model import Model
from webapp.translations import N_

type FinalState = Literal["finished", "stopped", "failed"]
type RunState = Literal["running", "paused"] | FinalState
RUN_KILLED_MESSAGE = N_("The trainer was killed before it finished. Nothing else was harmed: start it again.")
RUN_FAILED_MESSAGE = N_("Training failed: %(cause)s")


class ExampleStep(NamedTuple):
    """The effect of training on a single example."""

    pixels: list[float]
    label: int
    outputs_before: list[float]
    outputs_after: list[float]


class Progress(msgspec.Struct, frozen=True, omit_defaults=True):
    """The metrics at one checkpoint. `name` is a field's key in run.json."""

    examples_seen: int = msgspec.field(name="seen")
    total_examples: int = msgspec.field(name="total")
    seconds: float
    loss: float
    training_accuracy: float = msgspec.field(name="training")
    validation_accuracy: float = msgspec.field(name="unseen")
    # Set if only one example separates this checkpoint from the previous one. It is not stored.
    step: ExampleStep | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.examples_seen <= self.total_examples or not self.total_examples:
            raise ValueError(f"{self.examples_seen} of {self.total_examples} examples is out of range")


@dataclass
class RunResults:
    """The parts of a run that take much memory."""

    model: Model | None = None
    # Only for own data: the training set, the held-out examples, and a model that has not trained on those.
    dataset: Dataset | None = None
    held_out: Dataset | None = None
    scored_model: Model | None = None


class NewerRunError(InputError):
    """A run's files are in a format that only a later version reads."""


class SkippedRun(NamedTuple):
    """A run's directory that cannot be read."""

    directory: Path
    reason: UserError

    @property
    def is_damaged(self) -> bool:
        return not isinstance(self.reason, NewerRunError)

    @property
    def message(self) -> Notice:
        text = N_("The run in %(directory)s is skipped. %(reason)s")
        return Notice(text, directory=self.directory, reason=self.reason)


class Upload(NamedTuple):
    """The dataset that was last uploaded on the Train page. It is held in memory only."""

    key: str
    name: str
    dataset: Dataset
    # One for each image.
    digests: list[str]

    @property
    def present_classes(self) -> list[str]:
        """The classes of `dataset` that have at least one example."""
        labels = set(self.dataset.labels.tolist())
        return [name for label, name in enumerate(self.dataset.classes) if label in labels]


@dataclass(eq=False)
class Run:
    id: int
    name: str
    # From `TrainingConfig.to_record`.
    config_record: dict[str, Any]
    # Called on the first access to `results`, so that stored runs take no memory until then.
    read_results: Callable[[], RunResults]
    directory: Path
    state: RunState = "running"
    # The group whose drawings it trains on, and their digests, or None if those are unknown.
    group_id: str | None = None
    drawings: list[str] | None = None
    # True unless it trains on MNIST. A wipe deletes such runs.
    has_own_data: bool = False
    history: list[Progress] = field(default_factory=list)
    error: InputError | None = None
    # Why it could not be written to the data directory.
    storage_error: StorageError | None = None

    @property
    def is_active(self) -> bool:
        return self.state in ("running", "paused")

    @property
    def has_model(self) -> bool:
        return bool(self.history) and self.state != "failed"

    @property
    def provenance(self) -> dict[str, Any]:
        """The keys that its models add to their metadata."""
        return {
            key: value for key, value in [("group", self.group_id), ("drawings", self.drawings)] if value is not None
        }

    @cached_property
    def results(self) -> RunResults:
        try:
            return self.read_results()
        except UserError as error:
            # Its files were valid when the server started.
            self.state = "failed"
            notice = SkippedRun(self.directory, error).message
            self.error = InputError(notice.message, **notice.values)
            self.history = []
            return RunResults()

    @property
    def model(self) -> Model | None:
        return self.results.model

    @property
    def dataset(self) -> Dataset | None:
        return self.results.dataset

    @property
    def held_out_evaluation(self) -> Evaluation | None:
        """None until the run has ended, and for a run without held-out examples of its own."""
        return None if self.is_active else self._final_evaluation

    @cached_property
    def _final_evaluation(self) -> Evaluation | None:
        model = self.results.scored_model
        dataset = self.results.held_out
        return Evaluation(model, dataset) if model and dataset else None
