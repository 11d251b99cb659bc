"""Labeled 28×28 images, and their conversion to a network's inputs and targets."""

from dataclasses import dataclass

import numpy as np

from webapp.errors import Notice
from webapp.network.layers import Array

DIGITS = tuple("0123456789")
NOT_A_DIGIT = len(DIGITS)
INPUT_MIN = 0.01
INPUT_MAX = 0.99
MAX_CLASSES = 400
MAX_CLASS_NAME_LENGTH = 40


@dataclass(frozen=True)
class Dataset:
    # Shape (example_count, 784), with values from 0 to 255.
    images: Array
    # Shape (example_count,): indices into `classes`. The value len(classes) means "none of them".
    labels: Array
    classes: tuple[str, ...] = DIGITS
    # An integer ID for the writer of each image, if known.
    writers: Array | None = None
    # What was skipped or corrected while its file was read. These are shown to the user, never raised.
    notes: tuple[Notice, ...] = ()
    # True for each image that is synthetic, if known.
    generated: Array | None = None
    # True for each image that its file marks as not yet revealed. Slicing and concatenation drop it.
    covered: Array | None = None

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: slice | Array) -> Dataset:
        writers, generated = (None if column is None else column[rows] for column in (self.writers, self.generated))
        return Dataset(self.images[rows], self.labels[rows], self.classes, writers, generated=generated)


def concatenate_datasets(*datasets: Dataset) -> Dataset:
    """All `datasets` must have the same classes."""
    images = np.concatenate([dataset.images for dataset in datasets])
    labels = np.concatenate([dataset.labels for dataset in datasets])
    generated = [
        np.zeros(len(dataset), bool) if dataset.generated is None else dataset.generated for dataset in datasets
    ]
    return Dataset(images, labels, datasets[0].classes, generated=np.concatenate(generated))


def to_inputs(pixels: Array) -> Array:
    """Scale `pixels` from 0 to 255 to 0.01 to 0.99. An input of exactly 0 would give its weights no gradient."""
    inputs = pixels.astype(np.float32)
    inputs *= (INPUT_MAX - INPUT_MIN) / 255
    inputs += INPUT_MIN
    return inputs


def to_targets(labels: Array, output_count: int) -> Array:
    """One-hot encode `labels` as (len(labels), output_count), with label smoothing to 0.01 and 0.99.

    A sigmoid can reach those values, but never 0 or 1.
    """
    return np.where(labels[:, None] == np.arange(output_count), np.float32(INPUT_MAX), np.float32(INPUT_MIN))
