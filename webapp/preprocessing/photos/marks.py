"""Find the writing among the marks on a picture."""

import numpy as np
from PIL import Image
from scipy import ndimage

from webapp.network.layers import Array
from webapp.preprocessing.photos.colour import absorbed, angle_between
from webapp.preprocessing.photos.morphology import dilated, interior
from webapp.preprocessing.photos.paper import away_from_edges, on_paper, rim
from webapp.preprocessing.stroke_width import measure_stroke_width

FAINTEST_INK = 0.04
PALE_INK = 0.25
# Creases and rubbed-out pencil stay below this.
DARKEST_SMUDGE = 0.17
# The angle, in degrees, beyond which two colours cannot be one pen's.
OTHER_COLOUR = 14
TOUCHING = np.ones((3, 3), bool)


def written_marks(dark: Array, page: Image.Image, ruled: bool) -> Array:
    """True where the writing is. `ruled` says that lines were taken out, whose traces are not ink."""
    dark = _without_border_strips(dark)
    darkest = ink_darkness(dark)
    if darkest < FAINTEST_INK:
        return np.zeros(dark.shape, bool)
    is_paper = on_paper(page)
    edge, margin = rim(is_paper, 0.003), rim(is_paper, 0.045)
    # Blurring by the pen's width evens out grainy ink and fades whatever is much thinner than the pen.
    strong = dilated(_main_marks(dark > 0.55 * darkest, dark / darkest, darkest, edge, margin), 3)
    pen = max(1.0, measure_stroke_width(strong) - 2)
    dark = ndimage.uniform_filter(dark, int((0.8 if ruled else 0.3) * pen) | 1)
    # A mere speck is too small to have a darkness of its own.
    dark /= ink_darkness(dark * strong) or darkest
    # A line ends where it is half as dark as its own middle, so pale strokes count as well as firm ones.
    nearby = dilated(dark, int(2 * pen + 3))
    floor = np.clip(4 * np.quantile(dark[::4, ::4], 0.7), 0.23 if ruled else 0.13, 0.4)
    inked = dark > np.maximum(0.45 * nearby.clip(max=1), floor)
    if darkest < PALE_INK:
        inked = _without_grain(inked, dark)
    if ruled:
        inked &= ~_in_another_colour(inked, strong, absorbed(np.asarray(page)[..., :3], dark * darkest, inked))
    return _main_marks(inked, dark, darkest, edge, margin)


def _without_grain(inked: Array, dark: Array) -> Array:
    """In a shadow, the paper's grain is nearly as dark as a pale pen, and shows as a cloud of specks."""
    labels, count = ndimage.label(inked, TOUCHING)
    is_long = mark_sizes(labels).max(axis=1) > max(dark.shape) / 16
    is_firm = np.bincount(labels[dark > 0.5], minlength=count + 1) > 0
    kept: Array = inked & (is_long | is_firm)[labels]
    return kept


def _in_another_colour(inked: Array, strong: Array, amounts: Array) -> Array:
    """The narrow marks that our pen did not make: what is left of a red margin, or of a blue rule."""
    labels, count = ndimage.label(inked, TOUCHING)
    by_mark = np.column_stack([np.bincount(labels[inked], channel, count + 1) for channel in amounts.T])
    sides = mark_sizes(labels)
    is_narrow = sides.min(axis=1) < np.maximum(0.2 * sides.max(axis=1), max(inked.shape) / 25)
    main = np.bincount(labels[inked], strong[inked] * ~is_narrow[labels[inked]], count + 1).argmax()
    is_other = (angle_between(by_mark, by_mark[main]) > OTHER_COLOUR) & (main > 0)
    # Where the pen ran along a rule, the colour is a mix of both.
    beside_main = dilated(labels == main, max(inked.shape) // 25 + 1)
    is_apart = np.bincount(labels[beside_main], minlength=count + 1) == 0
    printed: Array = (is_narrow & is_other & is_apart)[labels]
    return printed


def mark_sizes(labels: Array) -> Array:
    """The height and width of each labelled mark. Row 0 stands for the paper."""
    return np.array([(0, 0), *(labels[place].shape for place in ndimage.find_objects(labels))])


def _without_border_strips(dark: Array) -> Array:
    """The paper's own edge often shows all along one side, where it would join up with a digit that reaches it."""
    dark, width, faint = dark.copy(), max(dark.shape) // 30, 0.25 * ink_darkness(dark)
    for strip in dark[:width], dark[-width:], dark.T[:width], dark.T[-width:]:
        if np.mean(strip.max(axis=0) > faint) > 0.65:
            strip[:] = 0
    return dark


def ink_darkness(dark: Array) -> float:
    """The darkness that a short line's worth of pixels reaches, so that a speck cannot set the standard."""
    rank = min(max(dark.shape) // 6, dark.size - 1)
    return -float(np.partition(-away_from_edges(dark).ravel(), rank)[rank])


def plainly_inked(dark: Array) -> Array:
    """Every mark, whether written or printed, without the paper's grain."""
    return dark > max(1.5 * FAINTEST_INK, 0.2 * ink_darkness(dark))


def _main_marks(inked: Array, dark: Array, darkest: float, edge: Array, margin: Array) -> Array:
    """The weightiest mark, and those that belong with it: its other strokes, and any further digits.

    `dark` is relative to the ink, whose own darkness is `darkest`.
    """
    # Gaps left by a dry pen or by a rule taken out do not end a mark.
    labels, count = ndimage.label(dilated(inked, max(3, max(dark.shape) // 60)), TOUCHING)
    if not count:
        return inked
    labels[~inked] = 0

    def totals(values: Array) -> Array:
        return np.bincount(labels[inked], values[inked], count + 1)[1:]

    squares = dark.clip(max=1) ** 2
    areas, weights, at_edge = totals(inked), totals(squares), totals(edge) > 0
    boxes = np.array([(rows.start, cols.start, rows.stop, cols.stop) for rows, cols in ndimage.find_objects(labels)])
    starts, stops = boxes[:, :2], boxes[:, 2:]
    heights, widths = (stops - starts).T
    off_centre = np.abs((starts + stops) / dark.shape - 1).max(axis=1)
    in_margin = totals(margin) > 0.85 * areas
    central = np.where(in_margin, 0.05, np.where(at_edge, 0.5, 1)) * (1.02 - off_centre**2)
    main = (totals(away_from_edges(squares)) * central).argmax()

    # Each mark is compared with the main one.
    thickness = areas / totals(~interior(inked, 3))
    is_pen_line = (thickness < 0.06 * heights) & (darkest * np.sqrt(weights / areas) > DARKEST_SMUDGE)
    share, firmness, thickness = (values / values[main] for values in (weights, weights / areas, thickness))
    firm = firmness > 0.55
    same_pen = firm & (thickness > 0.58) & (thickness < 1.73)
    may_be_a_rule = (widths < 0.15 * heights) & (thickness < 0.65)
    # Writing that shows through the paper is far paler than any second pen.
    any_pen = is_pen_line & (firmness > 0.09) & ~may_be_a_rule
    # The edge of a picture shows the desk, a finger or a neighbour's writing, unless our writing fills the picture.
    fills_it = (same_pen | any_pen) & (heights[main] > 0.75 * len(dark))
    eligible = np.where(in_margin, fills_it & (np.abs(heights / heights[main] - 1) < 0.2), fills_it | ~at_edge)
    strokes = eligible & firm & (share > 0.015)

    kept = np.arange(count) == main
    # Another digit may stand anywhere, and be in another pen.
    kept |= eligible & same_pen & (share > 0.12) & (heights > 0.5 * heights[main])
    kept |= eligible & any_pen & (heights > 0.4 * heights[main])
    if widths[main] < 0.4 * heights[main]:
        # The dot of an i or an exclamation mark.
        above, beside = np.maximum(starts - stops[main], starts[main] - stops).T
        kept |= strokes & (beside < 0) & (above < 0.5 * heights[main])
    # One or two specks are dirt. Many small marks are a drawing's eyes, rays or raindrops.
    reach = 0.6 if strokes.sum() >= 4 else -0.05
    for _ in range(6):
        start, stop = starts[kept].min(axis=0), stops[kept].max(axis=0)
        gaps = np.maximum(starts - stop, start - stops).max(axis=1) / (stop - start).max()
        kept |= strokes & (gaps < reach)
        kept |= same_pen & (gaps < 0.06) & (share > 0.15)
        kept |= eligible & (gaps < 0.25) & (share > 0.06) & (firmness > 0.25)
        kept |= eligible & firm & (gaps < 1) & (share > 0.3)
    mask: Array = np.concatenate([[False], kept])[labels]
    return mask
