"""Find ruler-straight lines among the pixels of a mark, and mend the writing once they are gone."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from webapp.network.layers import Array
from webapp.preprocessing.photos.morphology import closed

ANGLES = np.arange(-24, 24.1, 0.5)
SLOPES = np.tan(np.radians(ANGLES)).astype(np.float32)


class Line(NamedTuple):
    """A nearly level line. For an upright one, x and y change places."""

    angle: float
    y_at_left: float
    length: int
    thickness: int

    @property
    def reach(self) -> float:
        """How far its ink extends on each side of its middle, blurred edge included."""
        return self.thickness / 2 + 1.5

    def below(self, x: Array | np.float64, y: Array | np.float64) -> Array:
        """How far each point lies below the line."""
        return np.asarray(y - np.float32(self.y_at_left) - x * np.float32(np.tan(np.radians(self.angle))))


def longest_lines(x: Array, y: Array, shortest: float, most: int) -> list[Line]:
    """A Hough transform: slide the points along each slope to x = 0, and see where many of them land together."""
    lines: list[Line] = []
    margin = int(x.max())
    # Every fourth column is enough.
    x, y = x[x % 4 == 0], y[x % 4 == 0]
    while len(x) and len(lines) < most:
        landed = (y + np.float32(margin + 0.5) - SLOPES[:, None] * x.astype(np.float32)).astype(np.intp)
        span = int(landed.max()) + 1
        counts = 4 * np.array([np.bincount(row, minlength=span) for row in landed])
        # A thick line holds thin ones at several slopes. Its own slope holds the most of them.
        slope = int(np.argmax(((counts / counts.max()) ** 8).sum(axis=1)))
        peak = int(counts[slope].argmax())
        if counts[slope, peak] < shortest:
            break
        runs, _ = ndimage.label(counts[slope] > 0.5 * counts[slope, peak])
        band = np.flatnonzero(runs == runs[peak])
        lines.append(Line(float(ANGLES[slope]), float(band.mean()) - margin - 0.5, int(counts[slope, peak]), len(band)))
        others = np.abs(landed[slope] - band.mean()) > len(band) / 2 + 2
        x, y = x[others], y[others]
    return lines


def mended(left: Array, dark: Array, gap: int) -> Array:
    """Ink that crossed a line has a gap in what is `left`. This fills it wherever the picture was `dark`."""
    whole: Array = np.minimum(dark, closed(left, gap))
    return whole
