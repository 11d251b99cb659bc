"""Find whatever in a photo has the shape of a sheet of paper.

With its writing filtered out, a sheet is an even region that ends in sharp, straight edges at right angles.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from webapp.network.layers import Array
from webapp.preprocessing.photos.morphology import closed, dilated, eroded, local_range, opened
from webapp.preprocessing.photos.paper import border_of

SEARCH_SIDE = 170
SMALLEST_SHARE_OF_PHOTO = 0.035
LARGEST_SHARE_OF_PHOTO = 0.97
FAINT_EDGE = 3.5
# As a share of the brightness: how much more one of red, green and blue must change than another.
FAINT_TINT = 0.03
# How much the colour must change to make an edge: from white paper on a white desk up to coarse or creased paper.
EDGE_LEVELS = (1.5, FAINT_EDGE, 8, 18)
# Perspective turns each edge away from the sheet's tilt by up to this many degrees.
PERSPECTIVE = 12
STEEPEST = 35


class Sheet(NamedTuple):
    # True on the sheet, in a small copy of the photo.
    mask: Array
    # The part of it that has no writing.
    blank: Array
    # In degrees, clockwise.
    tilt: float
    # The share of its outline that runs straight along an edge in the photo.
    fit: float


class SmallCopy:
    """The photo, shrunk for the search. Colours have the shape (3, height, width)."""

    def __init__(self, photo: Image.Image) -> None:
        self.colours = np.asarray(photo.reduce(round(max(photo.size) / SEARCH_SIDE))).transpose(2, 0, 1).copy()
        self.without_lines = closed(self.colours, (1, 5, 5))
        self.grey = self.colours.min(axis=0)
        self.roughness = local_range(self.grey, 3)
        # Filtering out thin lines joins up ruled paper, but it also smooths a speckled desk, so keep both.
        self.edges, self.unfiltered_edges = _edges(self.without_lines), _edges(self.colours)
        self.near_edge = dilated(self.unfiltered_edges, 5) >= FAINT_EDGE


def whole_rectangles(small: SmallCopy) -> Iterator[Sheet]:
    for even in [*(small.edges < level for level in EDGE_LEVELS), small.unfiltered_edges < FAINT_EDGE]:
        yield from _rectangles(even, even, small.near_edge)


def broken_rectangles(small: SmallCopy) -> Iterator[Sheet]:
    """Those with a gap in their outline, and those that a marker cuts into pieces."""
    even = _with_gaps_closed(small.edges < 5)
    yield from _rectangles(even, even, small.near_edge)
    # With the strokes filled in, a sheet is what is brightest. So is a digit painted in white, but less cleanly.
    middling = np.quantile(small.grey, (0.05, 0.95)).mean()
    bright = strokes_filled_in(small.grey, 17) > middling
    for sheet in _rectangles(bright, small.grey > middling, small.near_edge):
        is_clean = sheet.fit > 0.9 and sheet.mask.mean() > 0.1 and share_of_frame(sheet.mask) < 0.35
        if is_clean and 0.55 < sheet.blank.sum() / sheet.mask.sum() < 0.97:
            yield sheet


def unlike_the_desk(small: SmallCopy) -> Iterator[Sheet]:
    """A sheet as bright as its desk has hardly any edge, but it still stands out by its tint or by its rules."""
    tints = ndimage.uniform_filter(small.colours / (small.colours.mean(axis=0) + 1), (1, 3, 3))
    difference = np.ptp([tint - np.median(border_of(tint)) for tint in tints], axis=0)
    tinted = difference > max(FAINT_TINT, np.quantile(difference, 0.95) / 2)
    ruled = closed((small.without_lines - small.colours).max(axis=0) > 8, 11)
    for unlike in tinted, ruled:
        for sheet in _rectangles(unlike, unlike, small.near_edge):
            stands_alone = sheet.mask[unlike].mean() > 0.7
            if stands_alone and sheet.fit > 0.8:
                yield sheet


def strokes_filled_in(grey: Array, width: int) -> Array:
    """A sliver of desk at the frame would pass for a stroke, so it is made to go on beyond the frame."""
    return closed(np.pad(grey, width, "edge"), width)[width:-width, width:-width]


def _rectangles(even: Array, blank: Array, near_edge: Array) -> Iterator[Sheet]:
    return (sheet for region in _regions(even) if (sheet := as_sheet(region, blank, near_edge)))


def _edges(colours: Array) -> Array:
    """Sharp edges only. A shadow's edge is soft: it changes far more over nine pixels than over three."""
    near, far = (local_range(colours, (1, size, size)).max(axis=0) for size in (3, 9))
    # At the frame, filters see only one side of an edge. The rows just inside it stand in.
    edges: Array = np.pad(dilated(near - np.float32(0.4) * far, 2)[3:-3, 3:-3], 3, "edge")
    return edges


def _with_gaps_closed(even: Array) -> Array:
    """An edge has a gap wherever a shadow or a vein of the desk crosses it. Only long edges are joined up."""
    labels, _ = ndimage.label(~even, np.ones((3, 3)))
    is_short = np.bincount(labels.ravel()) < 25
    return opened(even | is_short[labels], 11)


def _regions(even: Array) -> Iterator[Array]:
    """Each large region, with its holes filled; and again without any narrow parts that leak onto the desk."""
    labels, _ = ndimage.label(opened(even, 3))
    for label in np.flatnonzero(np.bincount(labels.ravel())[1:] > SMALLEST_SHARE_OF_PHOTO * labels.size) + 1:
        region = labels == label
        others, _ = ndimage.label(np.pad(~region, 1, constant_values=True))
        filled = (others != 1)[1:-1, 1:-1]
        if filled.sum() < 1.35 * region.sum():
            yield filled
            trimmed = opened(filled, int(0.3 * np.sqrt(filled.sum())) | 1)
            if 0.3 < trimmed.sum() / filled.sum() < 0.985:
                yield trimmed


def as_sheet(region: Array, blank: Array, near_edge: Array) -> Sheet | None:
    """The region's convex hull, if that is a rectangle, or as much of one as the photo shows."""
    height, width = region.shape
    starts = _convex_hull(region)
    ends = np.roll(starts, -1, axis=0)
    along_frame = (np.maximum(starts, ends) <= 1) | (np.minimum(starts, ends) >= (width - 2, height - 2))
    sides = ((ends - starts) @ (1, 1j))[~along_frame.any(axis=1)]
    lengths = np.abs(sides)
    if lengths.sum() < 0.1 * min(height, width):
        return None
    # Four times a side's angle is the same for all four sides of a rectangle.
    directions = (sides / lengths) ** 4
    square = np.abs(np.angle(directions * np.conj(directions @ lengths**2), deg=True)) < 4 * PERSPECTIVE
    if lengths[square].sum() < 0.65 * lengths.sum():
        return None

    hull = Image.new("L", (width, height))
    ImageDraw.Draw(hull).polygon(starts.ravel().tolist(), 1)
    mask = np.asarray(hull) > 0
    outline = mask & ~eroded(mask, 3)
    if mask.mean() > LARGEST_SHARE_OF_PHOTO or region.sum() < 0.75 * mask.sum():
        return None
    fit = (near_edge & dilated(region, 5))[outline].mean() * lengths[square].sum() / lengths.sum()
    tilt = np.angle(directions[square] @ lengths[square], deg=True) / 4
    if fit < 0.58 or abs(tilt) > STEEPEST or mask.sum() < 0.83 * enclosing_rectangle(mask, tilt).sum():
        return None
    return Sheet(mask, region & blank, float(tilt), float(fit))


def enclosing_rectangle(mask: Array, tilt: float) -> Array:
    y, x = np.ogrid[: mask.shape[0], : mask.shape[1]]
    cos, sin = np.cos(np.radians(tilt)), np.sin(np.radians(tilt))
    axes = x * cos + y * sin, y * cos - x * sin
    within = [(axis >= axis[mask].min()) & (axis <= axis[mask].max()) for axis in axes]
    rectangle: Array = within[0] & within[1]
    return rectangle


def _convex_hull(region: Array) -> Array:
    """Its corners as (x, y) rows: the points that lie farthest in each direction in turn."""
    rows = np.flatnonzero(region.any(axis=1))
    left, right = region[rows].argmax(axis=1), region.shape[1] - 1 - region[rows, ::-1].argmax(axis=1)
    points = np.column_stack([np.concatenate([left, right]), np.tile(rows, 2)])
    directions = np.radians(np.arange(0.5, 360, 3))
    farthest = (points @ np.array([np.cos(directions), np.sin(directions)])).argmax(axis=0)
    corners: Array = points[farthest[farthest != np.roll(farthest, 1)]]
    return corners


def share_of_frame(mask: Array) -> float:
    """How much of the photo's border lies in the mask."""
    return float(np.concatenate([mask[4], mask[-5], mask[:, 4], mask[:, -5]]).mean())
