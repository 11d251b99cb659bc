"""Take a form's boxes away from around the writing.

A box is closed, ruler-straight and square, and holds writing that is no part of it. A drawing of a square, a window
or a house fails one of these tests, and stays whole.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from webapp.network.layers import Array
from webapp.preprocessing.photos.marks import TOUCHING, ink_darkness, mark_sizes, plainly_inked
from webapp.preprocessing.photos.morphology import dilated
from webapp.preprocessing.photos.paper import border_of
from webapp.preprocessing.photos.straight_lines import Line, longest_lines, mended
from webapp.preprocessing.stroke_width import measure_stroke_length, measure_stroke_width

# Perspective turns the sides away from a true rectangle by up to this many degrees.
PERSPECTIVE = 8
MAX_CELLS = 8


class Box(NamedTuple):
    # The darkness of the writing alone.
    contents: Array
    # In degrees, clockwise.
    tilt: float


def without_boxes(dark: Array) -> Box | None:
    """The writing in and beside all the boxes. None unless the largest mark is a box, and some box is filled in."""
    inked = plainly_inked(dark)
    boxes, outside = [], dark.copy()
    for rank, mark in enumerate(_largest_marks(inked)):
        if _is_closed(mark) and (sides := _sides(mark)):
            boxes.append(_read_box(dark, inked, mark, *sides))
            outside[mark] = 0
        elif rank == 0:
            return None
    filled = [box for box in boxes if box]
    if not filled:
        return None
    contents = np.maximum.reduce([box.contents for box in filled])
    return Box(np.maximum(contents, _more_writing(outside, contents)), filled[0].tilt)


def _read_box(dark: Array, inked: Array, outline: Array, level: list[Line], upright: list[Line]) -> Box | None:
    """None if it holds nothing, or if it and what it holds are one drawing."""
    y, x = np.arange(dark.shape[0], dtype=np.float32)[:, None], np.arange(dark.shape[1], dtype=np.float32)
    distances = [line.below(x, y) for line in level] + [line.below(y, x) for line in upright]
    bands = [np.abs(away) <= line.reach for away, line in zip(distances, level + upright, strict=True)]
    radius = 0.15 * upright[0].length
    corners = (np.minimum(distances[0], -distances[1]) < radius) & (np.minimum(distances[2], -distances[-1]) < radius)
    printed = np.logical_or.reduce([*bands, corners & dilated(outline, 3)])
    inside = (distances[0] > 0) & (distances[1] < 0) & (distances[2] > 0) & (distances[-1] < 0)

    gap = max(line.thickness for line in level + upright) + 5
    rest = mended(dark * ~printed, dark, gap)
    labels, _ = ndimage.label(inked & (rest > 0.4 * ink_darkness(rest * inside)), TOUCHING)
    held = np.bincount(labels[inside], minlength=labels.max() + 1)
    held[0] = 0
    writing = (held > gap)[labels]
    height = np.count_nonzero(writing.any(axis=1))
    roof = outline & (labels > 0) & ~writing & ~dilated(printed, 5)
    if height < 0.2 * upright[0].length or roof.sum() > 0.2 * (outline & printed).sum():
        return None

    box_ink, own_ink = (np.quantile(dark[part], 0.8) for part in (outline & printed, writing))
    box_pen, own_pen = (
        measure_stroke_width(outline & printed & (dark > box_ink / 2)),
        measure_stroke_width(writing & (dark > own_ink / 2)),
    )
    another_pen = not (0.7 < box_pen / max(own_pen, 1) < 1.4 and 0.75 < box_ink / own_ink < 1.33)
    touched = sum((band & dilated(writing, 3)).any() for band in bands)
    like_a_digit = (held > gap).sum() <= 2 and height > 0.9 * np.count_nonzero(writing.any(axis=0))
    sizes = mark_sizes(ndimage.label(writing, TOUCHING)[0])[1:]
    like_a_number = all(tall > max(0.6 * height, 0.8 * wide) for tall, wide in sizes)
    if not (another_pen or (touched <= 1 and (like_a_digit or like_a_number))):
        return None
    return Box(rest * dilated(writing, gap), (level[0].angle + level[1].angle) / 2)


def _more_writing(dark: Array, contents: Array) -> Array:
    """The darkness of any digits outside the boxes. Printed words are smaller or bolder, and rules are straight."""
    writing = contents > 0.5 * contents.max()
    height, pen = np.count_nonzero(writing.any(axis=1)), measure_stroke_width(writing)
    labels, _ = ndimage.label(dark > 0.5 * contents.max(), TOUCHING)
    found = np.zeros(dark.shape, bool)
    for label, place in enumerate(ndimage.find_objects(labels), start=1):
        tall, wide = labels[place].shape
        if 0.6 < max(tall, wide) / height < 1.5 and wide < 1.6 * tall:
            mark = labels == label
            if 0.7 < measure_stroke_width(mark) / pen < 1.4 and measure_stroke_length(mark) > 1.2 * np.hypot(
                tall, wide
            ):
                found |= mark
    more: Array = dark * dilated(found, 5)
    return more


def _largest_marks(inked: Array) -> Iterator[Array]:
    """The mark that spans the most, and then any that span half as much."""
    labels, _ = ndimage.label(inked, TOUCHING)
    spans = mark_sizes(labels)[1:].prod(axis=1)
    for index in np.argsort(-spans, kind="stable")[:MAX_CELLS]:
        if spans[index] > 0.5 * spans.max():
            yield labels == index + 1


def _is_closed(mark: Array) -> bool:
    """Whether it is a thin line round a large space."""
    # A box touches the frame at its four corners at most. The lines of squared paper run on out of the picture.
    if ndimage.label(border_of(mark))[1] > 5:
        return False
    spaces, _ = ndimage.label(np.pad(~mark[np.ix_(mark.any(axis=1), mark.any(axis=0))], 1, constant_values=True))
    return bool(np.count_nonzero(spaces > 1) > max(0.2 * spaces.size, 2 * mark.sum(), 400))


def _sides(outline: Array) -> tuple[list[Line], list[Line]] | None:
    """The top and bottom, then the upright lines from left to right: a row of boxes has more than two."""
    y, x = np.nonzero(dilated(outline, 2))
    level = longest_lines(x, y, 0.5 * np.ptp(x), 3)
    if len(level) < 2 or (len(level) == 3 and level[2].length > 0.9 * level[1].length):
        return None
    top, bottom = sorted(level[:2], key=lambda line: -line.below(x.mean(), y.mean()))
    tilt = (top.angle + bottom.angle) / 2
    height = (top.below(x.mean(), y.mean()) - bottom.below(x.mean(), y.mean())) * np.cos(np.radians(tilt)) ** 2
    upright = longest_lines(y, x, 0.7 * height, MAX_CELLS + 1)
    upright = [line for line in upright if abs(line.angle + tilt) < PERSPECTIVE]
    upright.sort(key=lambda line: -line.below(y.mean(), x.mean()))
    if len(upright) < 2 or abs(top.angle - bottom.angle) > PERSPECTIVE or height < 20:
        return None
    if upright[0].length > 1.5 * height and upright[-1].length > 1.5 * height:
        # The lines run on, so this is a cell of squared paper.
        return None
    # Round corners shorten the outer sides. A shorter line between them is a 1 that touches the box.
    left, *inner, right = upright
    return [top, bottom], [left, *(line for line in inner if line.length >= 0.92 * height), right]
