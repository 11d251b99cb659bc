"""Detect and correct the unstated ways in which public sets of 28×28 images differ from MNIST.

The background may be white. EMNIST and MATLAB store images in column-major order. SVHN labels a zero as 10, and USPS
may count from 1 to 10. Numeric labels may not stand for digits at all. All of this is inferred from the images.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from webapp.datasets.class_names import parse_number
from webapp.datasets.files.dataset_builder import DatasetBuilder, Table
from webapp.datasets.files.digit_detection import (
    HIGH_AGREEMENT,
    MIN_SAMPLE_SIZE,
    are_digits,
    find_nearest_labels,
    load_mnist_reference,
    renormalize_image,
    renormalize_images,
)
from webapp.errors import IN_FILE_MESSAGE, Notice
from webapp.network.layers import Array
from webapp.preprocessing.normalization import IMAGE_SIZE, PIXEL_COUNT
from webapp.translations import N_

SAMPLE_SIZE = 200
# How much more agreement another orientation needs than upright, since 0, 1 and 8 look the same upside down.
MIN_AGREEMENT_GAIN = 0.35
NOT_A_NUMBER = -1

_GRID = np.arange(PIXEL_COUNT).reshape(IMAGE_SIZE, IMAGE_SIZE)
_BORDER_INDICES = np.setdiff1d(_GRID, _GRID[1:-1, 1:-1])
# The eight rotations and reflections of an image, as permutations of its pixels. The first is the identity.
_ORIENTATIONS = [np.rot90(grid, turns).ravel() for turns in range(4) for grid in (_GRID, _GRID.T)]
# Lookup tables from the labels 0 to 10 to digits. Each key is the note to show.
_NUMBERINGS: dict[str, Array] = {
    "": np.arange(11),
    N_("The images labelled 10 are zeros, and were read as 0."): np.arange(11) % 10,
    N_("The labels 1 to 10 stand for the digits 0 to 9, and were read as those."): np.arange(11) - 1,
}

REORIENTED_MESSAGE = N_("The images were stored turned or mirrored, as EMNIST's are, and were set upright.")
NOT_DIGITS_MESSAGE = N_(
    "The images do not look like the digits that their labels name, so each number was read as the name of "
    "a class of your own."
)


class Convention(NamedTuple):
    """An index into _ORIENTATIONS and a key of _NUMBERINGS. The defaults are MNIST's."""

    orientation: int = 0
    numbering: str = ""


def apply_mnist_conventions(builder: DatasetBuilder) -> bool:
    """Correct each of `builder.tables` in place, with notes. Return whether the labels 0 to 9 stand for digits."""
    images = builder.images
    for table in builder.tables:
        _normalize_intensities(builder, table, images[table.rows])
    number_by_label = {label: parse_number(label) for label in set(builder.labels)}
    numbers = np.array(
        [NOT_A_NUMBER if (number := number_by_label[label]) is None else number for label in builder.labels]
    )

    # Rings and bars resemble 0s and 1s in some orientation, so those two labels alone are no evidence of one.
    tables = builder.tables if (numbers > 1).any() else []
    conventions = [(table, _detect_convention(images[table.rows], numbers[table.rows])) for table in tables]
    for table, (orientation, numbering) in conventions:
        if orientation:
            images[table.rows] = images[table.rows][:, _ORIENTATIONS[orientation]]
        if numbering:
            numbers[table.rows] = _NUMBERINGS[numbering][numbers[table.rows]]

    is_digit = (numbers >= 0) & (numbers <= 9)
    if not are_digits(images, np.where(is_digit, numbers, NOT_A_NUMBER)):
        # Only digits have a known orientation, so restore the stored one.
        for table, (orientation, _) in conventions:
            if orientation:
                images[table.rows] = images[table.rows][:, np.argsort(_ORIENTATIONS[orientation])]
        if None not in number_by_label.values():
            builder.notes.append(Notice(NOT_DIGITS_MESSAGE))
        return False

    for table, (orientation, numbering) in conventions:
        if orientation:
            _add_note(builder, table, REORIENTED_MESSAGE)
        if numbering:
            builder.labels[table.rows] = map(str, numbers[table.rows])
            _add_note(builder, table, numbering)
    for table in builder.tables:
        digit_rows = _sample_rows(is_digit[table.rows])
        if len(digit_rows) >= MIN_SAMPLE_SIZE and _are_oversized(images[table.rows][digit_rows]):
            for image in images[table.rows]:
                image[:] = renormalize_image(image)
            _add_note(builder, table, N_("The digits were larger than MNIST's, and were shrunk to the same size."))
    return True


def _add_note(builder: DatasetBuilder, table: Table, message: str) -> None:
    builder.notes.append(Notice(IN_FILE_MESSAGE, name=table.file_name, problem=Notice(message)))


def _normalize_intensities(builder: DatasetBuilder, table: Table, images: Array) -> None:
    if len(images) and _invert_light_backgrounds(images):
        _add_note(builder, table, N_("Images with dark ink on white paper were inverted."))
    if 0 < (max_value := int(images.max(initial=0))) < 128:
        images[:] = np.rint(np.arange(max_value + 1) * 255 / max_value).astype(np.uint8)[images]
        _add_note(builder, table, N_("The pixel values were all low, and were stretched to reach 255."))


def _invert_light_backgrounds(images: Array) -> bool:
    """Invert, in place, those of `images` that have a light border. Return whether there were any."""
    backgrounds = np.median(images[:, _BORDER_INDICES], axis=1)
    is_light = backgrounds > 127
    if is_light.mean() < 0.5:
        # Among images with dark backgrounds, a light one without any dark ink is noise.
        is_light &= images.min(axis=1) < backgrounds / 2
    for row in np.flatnonzero(is_light):
        images[row] = np.rint(np.maximum(backgrounds[row] - images[row], 0) * (255 / backgrounds[row]))
    return bool(is_light.any())


def _sample_rows(mask: Array) -> Array:
    return np.random.default_rng(0).permutation(np.flatnonzero(mask))[:SAMPLE_SIZE]


def _detect_convention(images: Array, numbers: Array) -> Convention:
    """Return the convention under which `images` agree best with their labels, `numbers`."""
    in_range = (numbers >= 0) & (numbers <= 10)
    rows = _sample_rows(in_range)
    if len(rows) < MIN_SAMPLE_SIZE:
        return Convention()
    may_count_to_ten = 10 in numbers and 0 not in numbers and in_range.all()
    sample = renormalize_images(images[rows])
    nearest_labels = [find_nearest_labels(sample[:, order], load_mnist_reference()) for order in _ORIENTATIONS]
    agreements = {
        Convention(index, numbering): float((nearest_labels[index] == _NUMBERINGS[numbering][numbers[rows]]).mean())
        for index, numbering in product(range(len(_ORIENTATIONS)), _NUMBERINGS if may_count_to_ten else [""])
    }
    upright = max((convention for convention in agreements if not convention.orientation), key=agreements.__getitem__)
    best = max(agreements, key=agreements.__getitem__)
    gain = agreements[best] - agreements[upright]
    convention = best if gain > MIN_AGREEMENT_GAIN and round(gain * len(rows)) >= MIN_SAMPLE_SIZE else upright
    return convention if agreements[convention] >= HIGH_AGREEMENT else Convention()


def _are_oversized(images: Array) -> bool:
    """MNIST's digits are 20 pixels high, and EMNIST's 24. Networks that were trained on MNIST need the margin."""
    ink_heights = (images.reshape(-1, IMAGE_SIZE, IMAGE_SIZE) > 64).any(axis=2).sum(axis=1)
    return bool(np.median(ink_heights) > 22)
