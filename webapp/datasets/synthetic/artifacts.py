"""Simulate the artifacts of pens and photos: gaps, specks, and fragments of ruled lines."""

import numpy as np

from webapp.preprocessing.rasterize import Strokes


def add_random_artifact(strokes: Strokes, rng: np.random.Generator) -> Strokes:
    """Add one artifact with probability 0.1; otherwise return `strokes` itself."""
    random_value = rng.random()
    if random_value < 0.04:
        return _add_gap(strokes, rng)
    if random_value < 0.065:
        return _add_specks(strokes, rng)
    if random_value < 0.1:
        return _add_ruled_line_fragments(strokes, rng)
    return strokes


def _add_gap(strokes: Strokes, rng: np.random.Generator) -> Strokes:
    """Remove the points of the longest stroke that lie near a random one of them."""
    longest, *others = sorted(strokes, key=len, reverse=True)
    in_gap = np.hypot(*(longest - rng.choice(longest)).T) < rng.uniform(4, 9)
    segments = np.split(longest, np.flatnonzero(np.diff(in_gap)) + 1)
    return [*others, *segments[int(in_gap[0]) :: 2]]


def _add_specks(strokes: Strokes, rng: np.random.Generator) -> Strokes:
    points = np.concatenate(strokes)
    margin = np.array([25, 12])
    specks = rng.uniform(points.min(axis=0) - margin, points.max(axis=0) + margin, (rng.choice([1, 1, 2, 3]), 1, 2))
    return [*strokes, *specks]


def _add_ruled_line_fragments(strokes: Strokes, rng: np.random.Generator) -> Strokes:
    """Add short horizontal or vertical segments, as remain where a stroke crossed a ruled line."""
    fragments = []
    for crossing in rng.choice(np.concatenate(strokes), rng.integers(1, 4)):
        direction = rng.choice([(1, 0), (-1, 0), (0, 1), (0, -1)])
        fragments.append(crossing + np.outer([-rng.uniform(0, 8), rng.uniform(6, 24)], direction))
    return strokes + fragments
