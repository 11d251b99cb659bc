"""Which examples a run trains on, and how it is scored: for the command, the Train page, the room and pretraining."""

from dataclasses import dataclass, replace

import numpy as np

from webapp.datasets.dataset import DIGITS, Dataset
from webapp.datasets.mnist import load_mnist
from webapp.models.evaluation import Evaluation, evaluate_on_mnist
from webapp.models.model import Model
from webapp.training.config import TrainingConfig
from webapp.training.data_loader import DataLoader
from webapp.training.split import compute_held_out_mask, drop_absent_digits, interleave_classes

MAX_HELD_OUT_EXAMPLES = 10_000
# An accuracy is near chance if it avoids at most this fraction of the errors of the majority-class baseline.
CHANCE_MARGIN = 0.3


@dataclass(frozen=True)
class TrainingPlan:
    config: TrainingConfig
    # Training starts from a copy of its weights, instead of from random ones.
    initial_model: Model | None = None
    # The final model's training set, or None for MNIST.
    dataset: Dataset | None = None
    # The user's examples that give the held-out score.
    held_out: Dataset | None = None
    # If `dataset` includes `held_out`: its other rows. A trial model trains on these first, and is the one scored.
    trial_dataset: Dataset | None = None
    # If set, the batches come from here, and `dataset` is only its first epoch.
    loader: DataLoader | None = None

    @property
    def training_sets(self) -> list[Dataset]:
        """One for each model to train, in order. The first model is scored on `held_out`, and the last is kept."""
        return [*([self.trial_dataset] if self.trial_dataset else []), self.dataset or load_mnist("train")]

    @property
    def data_name(self) -> str:
        return "own" if self.dataset else "MNIST"


def plan_training(
    config: TrainingConfig, data: Dataset | DataLoader | None = None, initial_model: Model | None = None
) -> TrainingPlan:
    """Plan to train on `data`, or else on MNIST. If `initial_model` is given, a copy of it is fine-tuned.

    Rows of a dataset beyond `config.data.example_count` are held out. If there are none, a trial run holds out about a
    quarter. A loader generates its own examples, and none is held out.
    """
    if data is None:
        return TrainingPlan(config)
    if isinstance(data, DataLoader):
        return TrainingPlan(config, initial_model, data.examples, loader=data)
    dataset = data if initial_model else drop_absent_digits(data)
    if not initial_model:
        ordered = interleave_classes(dataset)
        example_count = min(config.data.example_count, len(ordered))
        config = replace(config, data=replace(config.data, example_count=example_count))
        if unused := ordered[example_count:][-MAX_HELD_OUT_EXAMPLES:]:
            return TrainingPlan(config, dataset=ordered[:example_count], held_out=unused)
        if has_one_example_per_digit(ordered):
            return TrainingPlan(config, dataset=dataset)
    held_out_mask = compute_held_out_mask(data)
    return TrainingPlan(config, initial_model, dataset, dataset[held_out_mask], dataset[~held_out_mask])


def has_one_example_per_digit(dataset: Dataset) -> bool:
    """Such a `dataset` has no row to hold out, so MNIST gives its only score."""
    return dataset.classes == DIGITS and len(dataset) == len(DIGITS)


def score_model(plan: TrainingPlan, model: Model, first_model: Model, train_seconds: float) -> dict[str, float]:
    """Return the scores of the final `model`. `first_model` is the trial model if `plan` has one, or else `model`.

    `chance_accuracy`, that of the majority-class baseline, is present only if the model is little better.
    """
    scores = {"train_seconds": train_seconds}
    if model.reads_digits:
        scores["test_accuracy"] = evaluate_on_mnist(model).accuracy
    example_count = plan.config.data.example_count
    if held_out := plan.held_out if plan.dataset else load_mnist("train")[example_count:][-MAX_HELD_OUT_EXAMPLES:]:
        accuracy = scores["held_out_accuracy"] = Evaluation(first_model, held_out).accuracy
        chance = float(np.bincount(held_out.labels).max() / len(held_out))
        if not model.reads_digits and accuracy < min(2 * chance, chance + CHANCE_MARGIN * (1 - chance)):
            scores["chance_accuracy"] = chance
    return scores
