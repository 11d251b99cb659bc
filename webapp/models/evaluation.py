"""Evaluate a model on labeled examples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from webapp.datasets.class_names import to_class_key
from webapp.datasets.dataset import DIGITS, Dataset
from webapp.datasets.mnist import load_mnist
from webapp.models.model import Model
from webapp.models.model_cache import cache_per_model
from webapp.models.multiple_digits import multiple_digits
from webapp.models.prediction import Verdict, classify_outputs, compute_verdicts
from webapp.models.store import DEFAULT_MODEL, load_bundled_model
from webapp.network.layers import Array


@dataclass(frozen=True)
class Evaluation:
    model: Model
    dataset: Dataset

    @cached_property
    def labels(self) -> Array:
        """Each example's index in `model.classes`, matched by name, or len(model.classes) if it has no match."""
        index_by_key = {to_class_key(name): index for index, name in enumerate(self.model.classes)}
        unknown_index = len(self.model.classes)
        label_map = np.array(
            [*(index_by_key.get(to_class_key(name), unknown_index) for name in self.dataset.classes), unknown_index]
        )
        return label_map[self.dataset.labels]

    @property
    def known_mask(self) -> Array:
        """Which examples belong to one of the model's classes. Only those can be right or wrong."""
        return self.labels < len(self.model.classes)

    @property
    def unknown_labels(self) -> list[str]:
        indices = set(self.dataset.labels[~self.known_mask].tolist())
        return [name for index, name in enumerate(self.dataset.classes) if index in indices]

    @cached_property
    def outputs(self) -> Array:
        return self.model.compute_outputs(self.dataset.images)

    @cached_property
    def predicted_labels(self) -> Array:
        """The index of the top class for each example. It is meaningless for an empty image."""
        return self.model.select_top_classes(self.outputs)

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return compute_verdicts(self.model, self.dataset.images, self.outputs)

    @cached_property
    def empty_mask(self) -> Array:
        return self.dataset.images.max(axis=1) == 0

    @property
    def correct_mask(self) -> Array:
        """`Verdict.is_correct` for every example, vectorized: it needs none of the verdict's slower rules."""
        return (self.predicted_labels == self.labels) & ~self.empty_mask

    @property
    def declined_mask(self) -> Array:
        return np.array([verdict.is_declined for verdict in self.verdicts])

    @property
    def accuracy(self) -> float:
        return _compute_mean(self.correct_mask[self.known_mask]) or 0.0

    @property
    def confusion_matrix(self) -> Array:
        """Counts, with a row for each true class and a column for each predicted class. Empty images are excluded."""
        class_count = len(self.model.classes)
        cells = (self.labels * class_count + self.predicted_labels)[self.known_mask & ~self.empty_mask]
        return np.bincount(cells, minlength=class_count**2).reshape(class_count, class_count)

    @property
    def misclassified_rows(self) -> Array:
        return np.flatnonzero(self.known_mask & ~self.correct_mask)

    def compute_summary(self) -> dict[str, float | None]:
        """Return counts, and fractions from 0 to 1. A fraction of no examples is None.

        For classes other than digits, "digits" counts the examples of those classes, and "non_digits" the rest.
        """
        known = self.known_mask
        declined = self.declined_mask
        return {
            "digits": int(known.sum()),
            "accuracy": _compute_mean(self.correct_mask[known]),
            "declined": _compute_mean(declined[known]),
            "right_when_named": _compute_mean(self.correct_mask[known & ~declined]),
            "empty": int(self.empty_mask[known].sum()),
            "non_digits": int((~known).sum()),
            "non_digits_declined": _compute_mean(declined[~known]),
        }


class _MnistEvaluation(Evaluation):
    """An evaluation on MNIST's test set, whose outputs and verdicts are cached for each model."""

    @cached_property
    def outputs(self) -> Array:
        return _compute_mnist_outputs(self.model)

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return _compute_mnist_verdicts(self.model)


@cache_per_model
def _compute_mnist_outputs(model: Model) -> Array:
    return model.compute_outputs(load_mnist("test").images)


@cache_per_model
def _compute_mnist_verdicts(model: Model) -> list[Verdict]:
    """Reuse the default model's `multiple_digits` results, which saves about 2,500 convnet passes.

    That check depends on `model` only through whether its top digit output is below 0.5.
    """
    default_model = load_bundled_model(DEFAULT_MODEL)
    outputs = _compute_mnist_outputs(model)
    is_weak = outputs[:, : len(DIGITS)].max(axis=1) < 0.5
    is_default_weak = _compute_mnist_outputs(default_model)[:, : len(DIGITS)].max(axis=1) < 0.5
    is_reusable = (is_weak == is_default_weak) & model.reads_digits
    rows = zip(load_mnist("test").images, outputs, _check_mnist_digit_counts(default_model), is_reusable, strict=True)
    return [classify_outputs(model, image, row, check if reuse else None).verdict for image, row, check, reuse in rows]


@cache_per_model
def _check_mnist_digit_counts(model: Model) -> list[str]:
    rows = zip(load_mnist("test").images, _compute_mnist_outputs(model), strict=True)
    return [multiple_digits(model, image, outputs) for image, outputs in rows]


def evaluate_on_mnist(model: Model) -> Evaluation:
    return _MnistEvaluation(model, load_mnist("test"))


@cache_per_model
def get_mnist_accuracy(model: Model) -> float:
    """Return the recorded test accuracy if it is trusted. Otherwise measure it, once for each model."""
    # Only a convnet is slow enough, about a second, for the record to be worth using.
    recorded = model.scores.get("test_accuracy") if model.is_convnet and model.has_trusted_scores else None
    return recorded or evaluate_on_mnist(model).accuracy


def _compute_mean(mask: Array) -> float | None:
    return float(mask.mean()) if len(mask) else None
