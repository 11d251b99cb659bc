"""Detect classes of pictures that differ in color, which the network never receives."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
from PIL import Image

from webapp.network.layers import Array
from webapp.preprocessing.photos.image_file import decode_picture

PICTURES_PER_CLASS = 4
# A Euclidean distance between colors whose channels run from 0 to 255.
MIN_COLOR_DISTANCE = 40


def are_colors_distinct(classes: Iterable[Array]) -> bool:
    """Each of `classes` has a row from `measure_colors` for each picture. Two must differ more than each varies."""
    statistics = [(colors.mean(axis=0), np.linalg.norm(colors.std(axis=0))) for colors in classes]
    return any(
        np.linalg.norm(mean - other_mean) > max(MIN_COLOR_DISTANCE, 2 * (deviation + other_deviation))
        for (mean, deviation), (other_mean, other_deviation) in combinations(statistics, 2)
    )


def measure_colors(data: bytes) -> Array:
    """Return the RGB of the background of the picture file `data`, followed by the RGB of its foreground."""
    thumbnail = decode_picture(data).resize((96, 96), Image.Resampling.NEAREST).convert("RGBA")
    opaque = Image.alpha_composite(Image.new("RGBA", thumbnail.size, "white"), thumbnail).convert("RGB")
    pixels = np.asarray(opaque, float).reshape(-1, 3)
    background = np.median(pixels, axis=0)
    # The high power keeps antialiased edges from diluting the color of a thin line.
    weights = np.linalg.norm(pixels - background, axis=1) ** 8 + 1
    return np.concatenate([background, np.average(pixels, axis=0, weights=weights)])
