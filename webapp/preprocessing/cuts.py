"""Cut the ink of a 28×28 image in two, along a straight line, where it is thinnest."""

from typing import NamedTuple

import numpy as np

from webapp.network.layers import Array
from webapp.preprocessing.normalization import IMAGE_SIZE

# Cuts lean as handwriting does, by this many pixels across for each pixel down.
SLANTS = np.array([0, 0.15, -0.15, 0.3, -0.3, 0.45, 0.6])
# A cut that crosses fewer pixels of ink than this goes through a gap.
GAP = 0.6


class Cut(NamedTuple):
    sides: tuple[Array, Array]
    # How many pixels of ink it crosses, and in how many places.
    ink: float
    places: int

    @property
    def is_gap(self) -> bool:
        return self.ink < GAP


def cuts_down(image: Array, tries: int) -> list[Cut]:
    """From top to bottom, best first. No two divide the ink in the same way."""
    rows, columns = np.nonzero(image)
    ink = image[rows, columns]
    # For each slant, the column that each pixel would be in if the writing were upright.
    upright = np.rint(columns + SLANTS[:, None] * (rows - IMAGE_SIZE / 2)).astype(int) + IMAGE_SIZE // 2
    crossed = np.array([np.bincount(each, ink**3, 2 * IMAGE_SIZE) for each in upright])
    share_on_left = (crossed.cumsum(axis=1) - crossed / 2) / (ink**3).sum()
    # Gaps come first. Digits may touch along a whole side, so among other cuts, upright and central ones do.
    off_centre = np.abs(share_on_left - 0.5)
    cost = np.minimum(crossed, 3 + crossed / 50) + (crossed > GAP) * (2 * np.abs(SLANTS[:, None]) + 4 * off_centre)
    cost[off_centre > 0.4] = np.inf
    cuts = []
    for _ in range(tries):
        slant, column = np.unravel_index(cost.argmin(), cost.shape)
        if np.isinf(cost[slant, column]):
            break
        cost[np.abs(share_on_left - share_on_left[slant, column]) < 0.03] = np.inf
        left, right = np.zeros((2, IMAGE_SIZE, IMAGE_SIZE))
        left[rows, columns], right[rows, columns] = ink * (upright[slant] <= column), ink * (upright[slant] >= column)
        crossed_rows = rows[(upright[slant] == column) & (ink > 0.5)]
        places = 1 + int(np.count_nonzero(np.diff(crossed_rows) > 1))
        cuts.append(Cut((left, right), float(crossed[slant, column]), places))
    return cuts


def cuts_across(image: Array, tries: int) -> list[Cut]:
    """From left to right."""
    return [Cut((above.T, below.T), ink, places) for (above, below), ink, places in cuts_down(image.T, tries)]
