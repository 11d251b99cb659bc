"""Normalize the stroke width of a picture's ink to STROKE_WIDTH."""

import numpy as np
from PIL import Image
from scipy import ndimage

from webapp.network.layers import Array
from webapp.preprocessing.normalization import DIGIT_SIZE
from webapp.preprocessing.rasterize import STROKE_WIDTH, SUPERSAMPLING

MARGIN = 3 * SUPERSAMPLING


def normalize_stroke_width(ink: Image.Image) -> Image.Image:
    """Scale `ink` to about the size of `rasterize_fitted`'s output, and dilate or erode it to the same width."""
    bounds = ink.getbbox()
    if bounds is None:
        return ink
    ink = ink.crop(bounds)
    scale = (DIGIT_SIZE - 1) * SUPERSAMPLING / max(ink.size)
    resized = ink.resize(
        (max(1, round(ink.width * scale)), max(1, round(ink.height * scale))), Image.Resampling.BILINEAR
    )
    # Downscaling dims thin lines, so the threshold is scaled too.
    mask = np.pad(np.asarray(resized) > 127 * min(scale, 1), MARGIN)
    if not mask.any():
        return Image.new("L", ink.size)
    dilation_radius = (STROKE_WIDTH * SUPERSAMPLING - measure_stroke_width(mask)) / 2
    if dilation_radius >= 0:
        mask = ndimage.distance_transform_edt(~mask) <= dilation_radius
    else:
        distances = np.asarray(ndimage.distance_transform_edt(mask))
        # Limit the erosion to half of the local radius, so that thinner strokes are not erased.
        mask = distances > np.minimum(
            -dilation_radius, 0.5 * ndimage.maximum_filter(distances, 2 * int(-dilation_radius) + 3)
        )
    return Image.fromarray(mask.astype(np.uint8) * 255)


def measure_stroke_width(mask: Array) -> float:
    return float(np.count_nonzero(mask) / measure_stroke_length(mask))


def measure_stroke_length(mask: Array) -> float:
    """Estimate the total length of the strokes in the boolean `mask` as half of their perimeter."""
    edge_count = np.count_nonzero(mask[1:] != mask[:-1]) + np.count_nonzero(mask[:, 1:] != mask[:, :-1])
    # Counting pixel edges overestimates a diagonal perimeter, by 4/π on average.
    return float(max(edge_count * np.pi / 4, 1) / 2)
