"""Grow and shrink what is bright in an image, by taking the largest or smallest value in a window round each pixel.

`size` is the window's side, or one side for each axis. SciPy's filters do the same a pixel at a time, and so would
take a quarter of a photo's time.
"""

from collections.abc import Sequence

import numpy as np

from webapp.network.layers import Array

type Size = int | Sequence[int]


def dilated(image: Array, size: Size) -> Array:
    return _filtered(np.maximum, image, size)


def eroded(image: Array, size: Size) -> Array:
    return _filtered(np.minimum, image, size)


def closed(image: Array, size: Size) -> Array:
    """With every dark feature that is narrower than the window filled in."""
    return eroded(dilated(image, size), size)


def opened(image: Array, size: Size) -> Array:
    """Without any bright feature that is narrower than the window."""
    return dilated(eroded(image, size), size)


def local_range(image: Array, size: Size) -> Array:
    spread: Array = dilated(image, size) - eroded(image, size)
    return spread


def interior(mask: Array, size: Size) -> Array:
    """Like `eroded`, but the mask also ends at the image's border."""
    return eroded(np.pad(mask, 1), size)[1:-1, 1:-1]


def _filtered(pick: np.ufunc, image: Array, size: Size) -> Array:
    image = image.copy()
    for axis, side in enumerate(np.broadcast_to(size, image.ndim).tolist()):
        # An even window is lopsided. The two filters lean opposite ways, so that one after the other shifts nothing.
        before = side // 2 if pick is np.maximum else (side - 1) // 2
        _spread(pick, image.swapaxes(0, axis), before, side - 1 - before)
    return image


def _spread(pick: np.ufunc, rows: Array, before: int, after: int) -> None:
    """Each row takes in so many of its neighbours. Those have taken in theirs already, so the steps can double."""
    for step in _doubling_steps(before):
        rows[step:] = pick(rows[step:], rows[:-step])
    for step in _doubling_steps(after):
        rows[:-step] = pick(rows[:-step], rows[step:])


def _doubling_steps(total: int) -> list[int]:
    """1, 2, 4 and so on, with the last cut short so that they add up to `total`."""
    return [min(2**power, total + 1 - 2**power) for power in range(total.bit_length())]
