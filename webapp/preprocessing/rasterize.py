"""Rasterize strokes at a fixed width. The images are supersampled, so that downsampling antialiases them."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from webapp.network.layers import Array
from webapp.preprocessing.normalization import DIGIT_SIZE, IMAGE_SIZE

# Each stroke has shape (point_count, 2), with columns x and y. y increases downward.
type Strokes = list[Array]

SUPERSAMPLING = 5
# In pixels of the 28×28 image.
STROKE_WIDTH = 1.8


def rasterize_fitted(strokes: Strokes, stroke_width: float = STROKE_WIDTH) -> Image.Image:
    """Rasterize `strokes` scaled to DIGIT_SIZE, whatever their original size and position."""
    size = DIGIT_SIZE * SUPERSAMPLING
    brush_size = round(stroke_width * SUPERSAMPLING)
    if not strokes:
        return Image.new("L", (size, size))
    points = np.concatenate(strokes)
    origin = points.min(axis=0)
    extent = float((points.max(axis=0) - origin).max())
    if extent == 0:
        # A dot cannot be scaled. Two faint corner pixels fix its bounding box, so normalization does not enlarge it.
        dot = _draw_strokes([np.full((1, 2), size / 2)], size, brush_size)
        for corner in (0, 0), (size - 1, size - 1):
            dot.putpixel(corner, 1)
        return dot
    return _draw_strokes([(stroke - origin) / extent * (size - brush_size) for stroke in strokes], size, brush_size)


def rasterize_unscaled(strokes: Strokes, canvas_size: float) -> Image.Image:
    """Rasterize the whole square canvas of `canvas_size` units, keeping the size and position of `strokes`."""
    size = IMAGE_SIZE * SUPERSAMPLING
    brush_size = round(STROKE_WIDTH * SUPERSAMPLING)
    return _draw_strokes(
        [np.clip(stroke / canvas_size * size - brush_size / 2, 0, size - brush_size) for stroke in strokes],
        size,
        brush_size,
    )


def _draw_strokes(strokes: Strokes, size: int, brush_size: int) -> Image.Image:
    """Draw 1-pixel centerlines, then dilate them with a round brush. This gives round joins at a bounded cost."""
    centerlines = Image.new("L", (size, size))
    draw = ImageDraw.Draw(centerlines)
    for stroke in strokes:
        coordinates = np.rint(stroke).ravel().tolist()
        draw.line(coordinates + coordinates[-2:], fill=1)
    centerline_indices = np.flatnonzero(np.frombuffer(centerlines.tobytes(), bool))
    pixels = np.zeros((size + brush_size) * size, np.uint8)
    pixels[(centerline_indices[:, None] + _compute_brush_offsets(brush_size, size)).ravel()] = 255
    return Image.fromarray(pixels[: size * size].reshape(size, size))


@cache
def _compute_brush_offsets(brush_size: int, size: int) -> Array:
    """Return the flat indices of a disc of diameter `brush_size` at the top left of an image of width `size`."""
    rows, columns = np.indices((brush_size, brush_size))
    is_inside = np.hypot(rows - (brush_size - 1) / 2, columns - (brush_size - 1) / 2) <= brush_size / 2
    return (rows * size + columns)[is_inside]
