"""Take out what shares a sheet with the writing: a pen, punched holes, printed words and a line to write on.

Each rule needs writing to compare with, so a mark that is alone on its sheet always stays.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from webapp.network.layers import Array
from webapp.preprocessing.photos.marks import PALE_INK, TOUCHING, ink_darkness, plainly_inked
from webapp.preprocessing.photos.morphology import closed, dilated
from webapp.preprocessing.photos.straight_lines import longest_lines, mended
from webapp.preprocessing.stroke_width import measure_stroke_length, measure_stroke_width

MOST_MARKS = 40


class Mark(NamedTuple):
    # Its rows and columns in the picture, and its pixels within them.
    place: tuple[slice, slice]
    pixels: Array

    @property
    def height(self) -> int:
        return len(self.pixels)

    @property
    def width(self) -> int:
        return len(self.pixels.T)

    @property
    def pen(self) -> float:
        return measure_stroke_width(np.pad(self.pixels, 1))

    @property
    def is_straight(self) -> bool:
        return bool(measure_stroke_length(np.pad(self.pixels, 1)) < 1.15 * np.hypot(self.height, self.width))

    def gap_to(self, other: Mark) -> int:
        """Between their bounding boxes. Below 0 if those overlap."""
        pairs = zip(self.place, other.place, strict=True)
        return int(max(max(own.start - theirs.stop, theirs.start - own.stop) for own, theirs in pairs))


def without_clutter(dark: Array) -> Array:
    # Clutter is dark. Without any, there is only a faint pen, whose strokes break into pieces that might pass for it.
    if ink_darkness(dark) < PALE_INK:
        return dark
    inked = plainly_inked(dark)
    marks = _marks(inked)
    # Most sheets have one mark and a few specks.
    if marks and np.count_nonzero(marks[0].pixels) < 0.95 * np.count_nonzero(inked):
        for find in _objects, _printed_rows, _dashed_uprights:
            if clutter := find(inked, marks):
                dark = _without(dark, clutter)
                inked = plainly_inked(dark)
                marks = _marks(inked)
    return _without_answer_line(dark, marks)


def _objects(inked: Array, marks: list[Mark]) -> list[Mark]:
    """Bars and discs that lie apart from the writing and are much thicker than its pen."""
    lines = [mark for mark in marks if mark.height > max(len(inked) / 10, 12 * mark.pen, mark.width / 2)]
    if not lines:
        return []
    writing = max(lines, key=lambda mark: (not mark.is_straight, mark.height))

    def is_an_object(mark: Mark) -> bool:
        size = max(mark.height, mark.width)
        is_bar = size > max(1.25 * writing.height, 8 * mark.pen) and not writing.is_straight
        is_disc = size < 3 * mark.pen and mark.gap_to(writing) > 0.2 * writing.height
        return (is_bar or is_disc) and mark.is_straight and mark.pen > 2 * writing.pen

    return list(filter(is_an_object, marks))


def _printed_rows(inked: Array, _: list[Mark]) -> list[Mark]:
    """Words, dashes and lines: long flat marks with a ruler-straight foot."""
    marks = _marks(_joined_sideways(inked))
    writing = max(marks, key=lambda mark: mark.height, default=None)
    if writing is None or writing.width > 1.5 * writing.height:
        return []

    def is_printed(mark: Mark) -> bool:
        is_flat = mark.width > max(2.2 * mark.height, len(inked.T) / 8) and mark.height < 0.8 * writing.height
        if not (is_flat and _has_a_straight_foot(mark)):
            return False
        # Near the writing, it must not be the bar of a 5 or the foot of a 2.
        is_far = mark.gap_to(writing) > max(0.2 * writing.height, len(inked) / 8)
        is_long = mark.width > writing.height and _overhang(mark, writing.place[1]) > 0.05
        is_below = mark.place[0].stop > writing.place[0].stop
        return is_far or (is_long and (is_below or _is_in_pieces(mark, inked)))

    return list(filter(is_printed, marks))


def _dashed_uprights(inked: Array, marks: list[Mark]) -> list[Mark]:
    """The sides of a dashed box, which are rows when the picture is turned over."""
    tallest = max((mark.height for mark in marks), default=0)
    rows = [row for row in _marks(_joined_sideways(inked.T)) if max(tallest, 8 * row.height) < row.width < 4 * tallest]
    dashed = [row for row in rows if _is_in_pieces(row, inked.T) and _has_a_straight_foot(row)]
    return [Mark(row.place[::-1], row.pixels.T) for row in dashed]


def _without_answer_line(dark: Array, marks: list[Mark]) -> Array:
    """A line that the writing stands on. It is longer than the writing is tall, and sticks out on both sides."""
    mark = max(marks, key=lambda mark: mark.height, default=None)
    if mark is None or mark.width < 1.1 * mark.height or mark.height < len(dark) / 10:
        return dark
    y, x = np.nonzero(mark.pixels)
    lines = longest_lines(x, y, 0.9 * mark.width, 1)
    if not lines:
        return dark
    below = lines[0].below(x, y)
    off_line = np.abs(below) > lines[0].reach
    columns = mark.place[1].start + x[off_line]
    stands_on_it = off_line.any() and below[off_line].mean() < -0.25 * mark.height
    if not (stands_on_it and _overhang(mark, slice(columns.min(), columns.max())) > 0.14):
        return dark
    printed = mark.pixels.copy()
    printed[y[off_line], x[off_line]] = False
    return mended(_without(dark, [Mark(mark.place, printed)]), dark, lines[0].thickness + 9)


def _overhang(mark: Mark, columns: slice) -> float:
    """How far it sticks out beyond those columns on both sides, as a share of its width."""
    own = mark.place[1]
    return float(min(columns.start - own.start, own.stop - columns.stop) / mark.width)


def _is_in_pieces(row: Mark, inked: Array) -> bool:
    return bool(ndimage.label(inked[row.place] & row.pixels, TOUCHING)[1] >= 6)


def _has_a_straight_foot(mark: Mark) -> bool:
    x = np.arange(mark.width)
    foot = mark.height - mark.pixels[::-1].argmax(axis=0)
    # Each point counts for three rows, which allows for the roundness of letters.
    return bool(longest_lines(np.tile(x, 3), np.concatenate([foot, foot + 1, foot + 2]), 0.55 * mark.width, 1))


def _joined_sideways(inked: Array) -> Array:
    """Letters and dashes become one row."""
    return closed(inked, (1, max(inked.shape) // 35 | 1))


def _marks(inked: Array) -> list[Mark]:
    """Largest first."""
    labels, _ = ndimage.label(inked, TOUCHING)
    places = ndimage.find_objects(labels)
    largest = np.argsort(-np.bincount(labels[inked])[1:])[:MOST_MARKS]
    return [Mark(places[index], labels[places[index]] == index + 1) for index in largest]


def _without(dark: Array, marks: list[Mark]) -> Array:
    unwanted = np.zeros(dark.shape, bool)
    for mark in marks:
        unwanted[mark.place] |= mark.pixels
    cleaned: Array = dark * ~dilated(unwanted, 5)
    return cleaned
