"""Data augmentation: random affine and elastic distortions (Simard et al., 2003), and changes of stroke width."""

import numpy as np

from webapp.network.layers import Array
from webapp.preprocessing.normalization import IMAGE_SIZE, PIXEL_COUNT

_Y, _X = (np.indices((IMAGE_SIZE, IMAGE_SIZE)).reshape(2, PIXEL_COUNT) - (IMAGE_SIZE - 1) / 2).astype(np.float32)
_BUMP_CENTERS = (-10, -3.3, 3.3, 10)
_GAUSSIAN_BUMPS = [np.exp(-((_X - x) ** 2 + (_Y - y) ** 2) / 32) for x in _BUMP_CENTERS for y in _BUMP_CENTERS]
# Each displacement field is a linear combination of these. The factors are standard deviations at strength 1.
_DISPLACEMENT_BASIS = np.stack(
    [0.11 * _X, 0.11 * _Y, np.full(PIXEL_COUNT, 0.8), *(0.8 * bump for bump in _GAUSSIAN_BUMPS)], dtype="f4"
)
_PADDED_SIZE = IMAGE_SIZE + 3


def augment_images(images: Array, strengths: Array, rng: np.random.Generator) -> Array:
    """Distort `images`, of shape (batch_size, 784), by `strengths`, (batch_size,), with bilinear interpolation."""
    batch_size = len(images)
    coefficients = rng.standard_normal((2, batch_size, len(_DISPLACEMENT_BASIS)), dtype=np.float32).clip(-2, 2)
    # Half of the images get a weaker distortion, so that training also covers nearly undistorted ones.
    coefficients *= (strengths * rng.uniform(0, 2, batch_size).clip(max=1).astype(np.float32))[:, None]
    x = (coefficients[0] @ _DISPLACEMENT_BASIS + (_X + (IMAGE_SIZE + 1) / 2)).clip(0, IMAGE_SIZE + 1)
    y = (coefficients[1] @ _DISPLACEMENT_BASIS + (_Y + (IMAGE_SIZE + 1) / 2)).clip(0, IMAGE_SIZE + 1)

    padded = np.zeros((batch_size, _PADDED_SIZE, _PADDED_SIZE), np.float32)
    padded[:, 1 : IMAGE_SIZE + 1, 1 : IMAGE_SIZE + 1] = images.reshape(batch_size, IMAGE_SIZE, IMAGE_SIZE)
    flat = padded.ravel()
    left = np.floor(x)
    top = np.floor(y)
    corner_indices = (top * _PADDED_SIZE + left).astype(np.intp) + np.arange(batch_size)[:, None] * _PADDED_SIZE**2
    x -= left
    upper = _interpolate_in_place(flat.take(corner_indices), flat[1:].take(corner_indices), x)
    lower = _interpolate_in_place(
        flat[_PADDED_SIZE:].take(corner_indices), flat[_PADDED_SIZE + 1 :].take(corner_indices), x
    )
    return _interpolate_in_place(upper, lower, y - top)


def randomize_stroke_width(images: Array, standard_deviation: float, rng: np.random.Generator) -> Array:
    """Apply a random gamma to each image. Below 1 it brightens antialiased edges, which thickens the strokes."""
    gammas = np.exp(standard_deviation * rng.standard_normal((len(images), 1), dtype=np.float32).clip(-2, 2))
    # Raising 0 to a power is several times slower than raising a tiny number.
    return 255 * (images / 255).clip(1e-9) ** gammas


def _interpolate_in_place(start: Array, end: Array, fraction: Array) -> Array:
    end -= start
    end *= fraction
    end += start
    return end
