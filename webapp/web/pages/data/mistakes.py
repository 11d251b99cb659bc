"""The view model of a model's score: accuracy, confusion matrix, and declined examples."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from webapp.models.evaluation import Evaluation
from webapp.network.layers import Array

# For a larger test set, the page loads the declined counts in a second request.
MAX_INLINE_VERDICTS = 300
MAX_CONFUSIONS = 5


class DeclinedCounts(NamedTuple):
    example_count: int
    declined_count: int
    declined_mistake_count: int


@dataclass(frozen=True)
class MistakesSummary:
    accuracy: float
    # A warning if the score is no better than chance.
    warning: str
    empty_count: int
    # None if the page should request them separately.
    declined: DeclinedCounts | None
    confusion_matrix: list[list[int]]
    # The most frequent (label, predicted label) pairs, with their counts.
    confusions: list[tuple[tuple[int, int], int]]


def build_mistakes_summary(evaluation: Evaluation, warning: str, includes_declined_counts: bool) -> MistakesSummary:
    """A verdict may consult a convnet, so a small network's verdicts take far longer than its outputs."""
    is_cheap = evaluation.model.is_convnet or len(evaluation.dataset) <= MAX_INLINE_VERDICTS
    rows = evaluation.misclassified_rows[~evaluation.empty_mask[evaluation.misclassified_rows]]
    pairs = zip(evaluation.labels[rows].tolist(), evaluation.predicted_labels[rows].tolist(), strict=True)
    return MistakesSummary(
        accuracy=evaluation.accuracy,
        warning=warning,
        empty_count=int(evaluation.empty_mask.sum()),
        declined=_count_declined(evaluation) if is_cheap or includes_declined_counts else None,
        confusion_matrix=evaluation.confusion_matrix.tolist(),
        confusions=Counter(pairs).most_common(MAX_CONFUSIONS),
    )


def select_mistakes(evaluation: Evaluation, predicted_label: int | None) -> Array:
    """Return the misclassified row indices, or only those that were read as `predicted_label`."""
    rows = evaluation.misclassified_rows
    if predicted_label is None:
        return rows
    return rows[(evaluation.predicted_labels[rows] == predicted_label) & ~evaluation.empty_mask[rows]]


def _count_declined(evaluation: Evaluation) -> DeclinedCounts:
    mask = evaluation.declined_mask
    return DeclinedCounts(len(mask), int(mask.sum()), int(mask[evaluation.misclassified_rows].sum()))
