"""Split a dataset into training and held-out examples, and check and order its classes."""

from dataclasses import replace
from math import ceil

import numpy as np

from webapp.datasets.dataset import DIGITS, Dataset
from webapp.errors import InputError, quote_text
from webapp.network.layers import Array
from webapp.translations import N_, Nn_

MIN_PER_CLASS = 3
HOLD_OUT_INTERVAL = 4
SINGLE_CLASS_MESSAGE = N_("A network learns to tell classes apart, so it needs at least two. Add drawings of another.")


def compute_held_out_mask(dataset: Dataset) -> Array:
    """Select about a quarter of `dataset`: by writer if both sides then have every class, or else stratified."""
    if dataset.classes != DIGITS:
        check_classes(dataset)
    held_out = _compute_writer_mask(dataset)
    if held_out is None:
        held_out = _rank_within_class(dataset.labels) % HOLD_OUT_INTERVAL == 1
    held_out &= dataset.labels < len(dataset.classes)
    if not held_out.any():
        raise InputError(N_("There are too few drawings to learn from some and test on others. Add some more."))
    return held_out


def is_split_by_writer(dataset: Dataset) -> bool:
    """Whether `compute_held_out_mask` selects writers who drew none of the training examples."""
    return _compute_writer_mask(dataset) is not None


def check_classes(dataset: Dataset) -> None:
    if len(dataset.classes) < 2:
        raise InputError(SINGLE_CLASS_MESSAGE)
    counts = dict(zip(dataset.classes, _count_by_class(dataset).tolist(), strict=True))
    name = min(counts, key=counts.__getitem__)
    if counts[name] == 0:
        raise InputError(
            N_("There are no drawings of %(name)s yet. Add at least %(fewest)s, or leave that class out."),
            name=quote_text(name),
            fewest=MIN_PER_CLASS,
        )
    if counts[name] < MIN_PER_CLASS:
        raise InputError(
            Nn_(
                "There is only %(count)s drawing of %(name)s. Each class needs at least %(fewest)s, so add some more.",
                "There are only %(count)s drawings of %(name)s. Each class needs at least %(fewest)s, "
                "so add some more.",
            ),
            name=quote_text(name),
            count=counts[name],
            fewest=MIN_PER_CLASS,
        )


def drop_absent_digits(dataset: Dataset) -> Dataset:
    """Make the digits that have examples the only classes: a model of 3s, 5s and 7s does not read ten digits."""
    if dataset.classes != DIGITS:
        return dataset
    digits = np.flatnonzero(_count_by_class(dataset))
    if len(digits) < 2:
        raise InputError(
            SINGLE_CLASS_MESSAGE
            if len(digits)
            else N_("There are no labelled examples to learn from. Add some, and train again.")
        )
    return replace(dataset, labels=np.searchsorted(digits, dataset.labels), classes=tuple(map(str, digits)))


def interleave_classes(dataset: Dataset) -> Dataset:
    """Drop the examples of no class. If the rest are sorted by class, as a directory is, interleave the classes."""
    if (dataset.labels == len(dataset.classes)).any():
        dataset = dataset[dataset.labels < len(dataset.classes)]
    labels = dataset.labels
    counts = _count_by_class(dataset)
    if np.count_nonzero(np.diff(labels)) >= np.count_nonzero(counts):
        return dataset
    return dataset[np.argsort(_rank_within_class(labels) / counts[labels], kind="stable")]


def subsample_dataset(dataset: Dataset, max_count: int) -> Dataset:
    """Return at most `max_count` evenly spaced rows of `dataset`."""
    return dataset[:: ceil(len(dataset) / max_count)]


def _compute_writer_mask(dataset: Dataset) -> Array | None:
    """Select whole writers, greedily. Return None if no selection leaves every class on both sides."""
    if dataset.writers is None:
        return None
    writers, writer_indices = np.unique(dataset.writers, return_inverse=True)
    counts = np.zeros((len(writers), len(dataset.classes) + 1), int)
    np.add.at(counts, (writer_indices, dataset.labels), 1)
    # Shape (writers, classes), without the examples of no class.
    counts = counts[:, :-1]
    totals = counts.sum(axis=0)
    held_out = np.zeros(len(dataset.classes), int)
    selected = []
    # Every fourth writer comes first, so that the selection changes little as more drawings arrive.
    for writer in np.argsort((np.arange(len(writers)) - 1) % HOLD_OUT_INTERVAL, kind="stable"):
        is_needed = held_out.sum() < totals.sum() // HOLD_OUT_INTERVAL or counts[writer, held_out == 0].any()
        if is_needed and (held_out + counts[writer] <= totals * 2 // 3).all():
            held_out += counts[writer]
            selected.append(writer)
    return np.isin(writer_indices, selected) if selected and held_out[totals > 0].all() else None


def _rank_within_class(labels: Array) -> Array:
    """Return 0 for the first example of each class in `labels`, 1 for the second, and so on."""
    ranks = np.empty(len(labels), int)
    for label in np.unique(labels):
        ranks[labels == label] = np.arange(np.count_nonzero(labels == label))
    return ranks


def _count_by_class(dataset: Dataset) -> Array:
    return np.bincount(dataset.labels, minlength=len(dataset.classes))[: len(dataset.classes)]
