"""Render arrays as small PNG data URLs, for a dark background.

An array has shape (count,), which is reshaped to a grid; (height, width); or (height, width, maps), which is tiled.
"""

import base64
import io
from math import ceil, isqrt

import numpy as np
from PIL import Image

from webapp.network.layers import Array

# The first three equal --screen, --negative and --positive in the style sheet.
BACKGROUND_COLOR = (14, 20, 28)
NEGATIVE_COLOR = (255, 154, 60)
POSITIVE_COLOR = (84, 176, 255)
GUTTER_COLOR = (40, 49, 62)
# Palette indices 0 to 254 are the color map, and 255 is the gutter between tiles.
_MIDDLE_INDEX = 127
_GUTTER_INDEX = 255


def _build_palette(*stops: tuple[int, int, int]) -> bytes:
    """Interpolate two `stops` over [0, 1], or three over [-1, 1]. A gamma of 0.75 keeps small values visible."""
    values = np.linspace(2 - len(stops), 1, 2 * _MIDDLE_INDEX + 1)
    corrected = np.sign(values) * np.abs(values) ** 0.75
    channels = [np.interp(corrected, range(2 - len(stops), 2), channel) for channel in zip(*stops, strict=True)]
    return np.column_stack(channels).round().astype(np.uint8).tobytes() + bytes(GUTTER_COLOR)


_DIVERGING_PALETTE = _build_palette(NEGATIVE_COLOR, BACKGROUND_COLOR, POSITIVE_COLOR)
_SEQUENTIAL_PALETTE = _build_palette(BACKGROUND_COLOR, (255, 255, 255))


def to_data_url(image: Image.Image) -> str:
    return f"data:image/png;base64,{base64.b64encode(encode_png(image)).decode()}"


def encode_png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    return file.getvalue()


def render_grayscale(pixels: Array) -> str:
    """Render `pixels` from 0 to 255 without scaling."""
    return to_data_url(Image.fromarray(_arrange_grid(np.asarray(pixels)).astype(np.uint8)))


def render_diverging(values: Array, column_count: int | None = None) -> str:
    """Render negative `values` in orange and positive ones in blue, clipped at the 99th percentile of magnitude."""
    magnitudes = np.abs(values[values != 0])
    limit = np.quantile(magnitudes, 0.99) if magnitudes.size else 1
    indices = np.rint((values / limit).clip(-1, 1) * _MIDDLE_INDEX) + _MIDDLE_INDEX
    return _render_indexed(indices, column_count, _DIVERGING_PALETTE)


def render_activations(values: Array, column_count: int | None = None) -> str:
    """Render `values` as brightness. Feature maps get extra gain, because a few peaks would leave the rest dark."""
    gain = 1.8 if values.ndim == 3 and values.shape[2] > 1 else 1
    brightness = np.minimum(normalize_brightness(values) * gain, 1)
    return _render_indexed(np.rint(brightness * 2 * _MIDDLE_INDEX), column_count, _SEQUENTIAL_PALETTE)


def normalize_brightness(values: Array) -> Array:
    """Return magnitudes from 0 to 1. They are rescaled only if the largest exceeds 1, as ReLU outputs can."""
    return np.abs(values) / max(1.0, float(np.abs(values).max()))


def _render_indexed(indices: Array, column_count: int | None, palette: bytes) -> str:
    image = Image.fromarray(_arrange_grid(indices, column_count).astype(np.uint8))
    image.putpalette(palette)
    return to_data_url(image)


def _arrange_grid(values: Array, column_count: int | None = None) -> Array:
    """Return a 2-D array. The grid is square unless `column_count` is given, and a gutter follows each tile."""
    if values.ndim == 2:
        return values
    count = values.shape[-1]
    column_count = column_count or isqrt(count - 1) + 1
    row_count = ceil(count / column_count)
    if values.ndim == 1:
        padding = np.full(row_count * column_count - count, _GUTTER_INDEX)
        return np.concatenate([values, padding]).reshape(row_count, column_count)
    if count == 1:
        return values[..., 0]
    height, width = values.shape[:2]
    tiles = np.full((row_count * column_count, height + 1, width + 1), _GUTTER_INDEX, np.uint8)
    tiles[:count, :height, :width] = values.transpose(2, 0, 1)
    grid = tiles.reshape(row_count, column_count, height + 1, width + 1).transpose(0, 2, 1, 3)
    return grid.reshape(row_count * (height + 1), -1)
