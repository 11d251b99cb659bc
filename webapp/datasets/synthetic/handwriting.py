"""Synthesize handwriting: sample a letterform, and distort its strokes at random."""

import re
from itertools import pairwise, zip_longest

import numpy as np

from webapp.datasets.synthetic.letterforms import LETTERFORMS
from webapp.network.layers import Array
from webapp.preprocessing.rasterize import Strokes

_PARAMETER_POWERS = np.linspace(0, 1, 6)[:, None] ** np.arange(4)
# Catmull-Rom: the weights of four consecutive control points at six positions between the middle two.
_SPLINE_BASIS = _PARAMETER_POWERS @ np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2


def generate_digit(digit: int, rng: np.random.Generator) -> Strokes:
    forms = LETTERFORMS[digit]
    # Forms are listed in order of decreasing frequency.
    weights = np.linspace(2, 1, len(forms))
    return generate_strokes(forms[rng.choice(len(forms), p=weights / weights.sum())], rng)


def generate_strokes(form: str, rng: np.random.Generator) -> Strokes:
    """Sample one drawing of `form`, which is in the notation of `letterforms`."""
    form = re.sub(r"\{(.*?)\}", lambda choice: str(rng.choice(choice[1].split("|"))), form)
    jitter = rng.uniform(1, 3)
    strokes = [_add_drift(_sample_stroke(text, jitter, rng), rng) for text in form.split("/")]
    return _apply_random_affine(warp_strokes(_add_pen_noise(strokes, rng), rng), rng)


def _sample_stroke(text: str, jitter: float, rng: np.random.Generator) -> Array:
    tokens = re.findall(r"(-?\d+),(-?\d+) *(!?)", text)
    points = np.array([(x, y) for x, y, _ in tokens], dtype=float)
    points += rng.normal(0, jitter, points.shape) + rng.normal(0, jitter * 0.7, 2)
    corners = [index for index, (_, _, corner) in enumerate(tokens[:-1]) if corner and rng.random() < 0.85]
    return np.concatenate(
        [interpolate_spline(points[start : end + 1]) for start, end in pairwise([0, *corners, len(points) - 1])]
    )


def _add_drift(stroke: Array, rng: np.random.Generator) -> Array:
    """Add a low-frequency offset along the arc length, so that a loop may overshoot or stay open."""
    arc_lengths = np.hypot(*np.diff(stroke, axis=0, prepend=stroke[:1]).T).cumsum()
    oscillations = np.sin(arc_lengths[:, None] * rng.normal(0, 0.02, 2) + rng.uniform(0, 2 * np.pi, 2))
    return stroke + oscillations @ rng.normal(0, 4, (2, 2))


def _add_pen_noise(strokes: Strokes, rng: np.random.Generator) -> Strokes:
    """Add unintended ink: drags between strokes, hooks, tremor and retraced strokes."""
    noisy_strokes = []
    for stroke, next_stroke in zip_longest(strokes, strokes[1:]):
        if next_stroke is not None and rng.random() < 0.15:
            # The pen drags part of the way to the next stroke.
            stroke = np.vstack([stroke, stroke[-1] + rng.uniform(0.1, 0.35) * (next_stroke[0] - stroke[-1])])
        elif rng.random() < 0.25:
            stroke = _add_hook(stroke, rng.uniform(4, 22), rng)
        if rng.random() < 0.2:
            stroke = _add_hook(stroke[::-1], rng.uniform(3, 16), rng)[::-1]
        noisy_strokes.append(stroke)
    random_value = rng.random()
    if random_value < 0.1:
        # Tremor, as from a mouse or a slow finger.
        return [stroke + rng.normal(0, 1, stroke.shape) for stroke in noisy_strokes]
    if random_value < 0.12:
        # A retraced stroke.
        return [*noisy_strokes, noisy_strokes[rng.integers(len(noisy_strokes))] + rng.normal(0, 3, 2)]
    return noisy_strokes


def _add_hook(stroke: Array, length: float, rng: np.random.Generator) -> Array:
    """Append a segment of `length` that turns sideways or backward, as a pen leaves when it is lifted in motion."""
    dx, dy = stroke[-1] - stroke[-3]
    angle = np.arctan2(dy, dx) + rng.choice([-1, 1]) * rng.uniform(1.2, 2.9)
    return np.vstack([stroke, stroke[-1] + length * np.array([np.cos(angle), np.sin(angle)])])


def interpolate_spline(points: Array) -> Array:
    """Return points on the Catmull-Rom spline through `points`, of shape (point_count, 2)."""
    padded = np.vstack([points[0], points, points[-1]])
    control_points = padded[np.arange(len(points) - 1)[:, None] + np.arange(4)]
    return (_SPLINE_BASIS @ control_points).reshape(-1, 2)


def warp_strokes(strokes: Strokes, rng: np.random.Generator) -> Strokes:
    """Apply an elastic distortion: a displacement field that is the sum of three random sinusoids."""
    frequencies = rng.normal(0, 0.03, (2, 3))
    phases = rng.uniform(0, 2 * np.pi, 3)
    amplitudes = rng.normal(0, 3.5, (3, 2))
    return [stroke + np.sin(stroke @ frequencies + phases) @ amplitudes for stroke in strokes]


def _apply_random_affine(strokes: Strokes, rng: np.random.Generator) -> Strokes:
    x_scale = np.exp(rng.normal(0, 0.22))
    shear = rng.normal(-0.1, 0.19)
    y_shear = rng.normal(-0.03, 0.1)
    return [stroke @ np.array([[x_scale, y_shear], [shear, 1]]) for stroke in strokes]
