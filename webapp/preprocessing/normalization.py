"""Normalize the size and position of a drawing as in MNIST (LeCun et al., 1998)."""

import numpy as np
from PIL import Image

from webapp.network.layers import Array

IMAGE_SIZE = 28
PIXEL_COUNT = IMAGE_SIZE * IMAGE_SIZE
DIGIT_SIZE = 20
# The center of pixel 14, counting from 0.
CENTER = 14.5


def normalize_image(ink: Image.Image) -> Array:
    """Return 784 values from 0 to 255. The longer side of `ink` spans 20 pixels; its center of mass is at (14, 14)."""
    return downsample_image(crop_to_center_of_mass(ink))


def crop_to_center_of_mass(ink: Image.Image) -> Image.Image:
    """Return the square region of `ink` that is downsampled to 28×28."""
    bounds = ink.getbbox()
    if bounds is None:
        return ink
    left, top, right, bottom = bounds
    crop_size = round(max(right - left, bottom - top) * IMAGE_SIZE / DIGIT_SIZE)
    pixels = np.asarray(ink, dtype=np.float32)
    x = _compute_crop_start(pixels.sum(axis=0), left, right, crop_size)
    y = _compute_crop_start(pixels.sum(axis=1), top, bottom, crop_size)
    return ink.crop((x, y, x + crop_size, y + crop_size))


def downsample_image(square: Image.Image) -> Array:
    return np.asarray(square.resize((IMAGE_SIZE, IMAGE_SIZE), Image.Resampling.BOX)).reshape(PIXEL_COUNT)


def _compute_crop_start(profile: Array, ink_start: int, ink_end: int, crop_size: int) -> int:
    """Return the crop's offset along one axis. `profile` is the sum of the ink at each coordinate of that axis."""
    center_of_mass = float(profile @ np.arange(0.5, len(profile), dtype=np.float32) / profile.sum())
    # Clamp the offset, so that an asymmetric digit is slightly off center instead of clipped.
    return min(max(round(center_of_mass - crop_size * CENTER / IMAGE_SIZE), ink_end - crop_size), ink_start)
