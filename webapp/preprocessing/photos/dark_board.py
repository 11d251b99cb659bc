"""Find a dark board with pale writing: a blackboard, a slate, or the black canvas in a screenshot."""

import numpy as np
from scipy import ndimage

from webapp.network.layers import Array
from webapp.preprocessing.photos.marks import TOUCHING
from webapp.preprocessing.photos.morphology import interior, opened
from webapp.preprocessing.photos.rectangles import Sheet, SmallCopy, as_sheet, enclosing_rectangle, strokes_filled_in
from webapp.preprocessing.photos.tight_crop import is_thicker_than

PALEST_BOARD = 100


def find_dark_board(small: SmallCopy) -> Sheet | None:
    brightness = small.colours.mean(axis=0)
    dark = brightness < min(PALEST_BOARD, np.quantile(brightness, (0.05, 0.99)).mean())
    # Opening drops the ticks round a figure.
    solid = opened(dark, 3)
    if not 0.08 < solid.mean() < 0.95:
        return None
    region = strokes_filled_in(_largest_part(solid), 17)
    board = as_sheet(ndimage.binary_fill_holes(region), dark, small.near_edge)
    # A bold 0 is dark round a pale mark too, but its corners are rounded.
    if not board or board.fit < 0.9 or board.mask.sum() < 0.93 * enclosing_rectangle(board.mask, board.tilt).sum():
        return None
    inside = interior(board.mask, 3)
    return board if inside.any() and _is_writing((inside & ~dark)[ndimage.find_objects(inside * 1)[0]]) else None


def _is_writing(pale: Array) -> bool:
    """One tall, thin mark holds much of it. A keyboard has many small ones, and a sheet on a mat is not thin."""
    if not 0 < pale.mean() < 0.35 or is_thicker_than(pale, 0.2):
        return False
    mark = _largest_part(pale)
    return bool(mark.sum() > 0.3 * pale.sum() and mark.any(axis=1).mean() > 0.2)


def _largest_part(mask: Array) -> Array:
    labels, _ = ndimage.label(mask, TOUCHING)
    largest: Array = labels == np.bincount(labels[mask]).argmax()
    return largest
