"""Parse and validate strokes and pixels that arrive as JSON."""

import json
from itertools import chain

import numpy as np

from webapp.errors import InputError
from webapp.network.layers import Array
from webapp.preprocessing.normalization import PIXEL_COUNT
from webapp.preprocessing.rasterize import Strokes
from webapp.translations import N_

MAX_POINTS = 20_000
MAX_COORDINATE = 1e9
INVALID_STROKES_MESSAGE = N_("Strokes must be a list of strokes, each a list of [x, y] points.")


def parse_json(text: str | bytes) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(N_("This is not valid JSON: %(cause)s."), cause=str(error)) from None


def load_strokes(text: str) -> Strokes:
    """Parse the canvas's JSON `text`, which is empty before the first stroke."""
    return parse_strokes(parse_json(text or "[]"))


def parse_strokes(value: object) -> Strokes:
    if not isinstance(value, list) or not all(isinstance(stroke, list) for stroke in value):
        raise InputError(INVALID_STROKES_MESSAGE)
    lengths = [len(stroke) for stroke in value if stroke]
    if sum(lengths) > MAX_POINTS:
        raise InputError(
            N_("The drawing has %(points)s points; the limit is %(limit)s. Send fewer."),
            points=sum(lengths),
            limit=MAX_POINTS,
        )
    points = list(chain.from_iterable(value))
    if not points:
        return []
    if set(map(type, points)) != {list} or set(map(len, points)) != {2}:
        raise InputError(INVALID_STROKES_MESSAGE)
    coordinates = _parse_numbers(
        list(chain.from_iterable(points)),
        N_("Coordinates must be numbers, finite and from %(lowest)s to %(highest)s."),
        -MAX_COORDINATE,
        MAX_COORDINATE,
    )
    return _remove_stray_dots(np.split(coordinates.reshape(-1, 2), np.cumsum(lengths[:-1], dtype=int)))


def parse_pixels(value: object) -> Array:
    if not isinstance(value, list):
        raise InputError(N_("Pixels must be one flat list of %(needed)s values."), needed=PIXEL_COUNT)
    if len(value) != PIXEL_COUNT:
        raise InputError(
            N_("Pixels must be one flat list of %(needed)s values, not %(count)s."),
            needed=PIXEL_COUNT,
            count=len(value),
        )
    return _parse_numbers(value, N_("Pixels must be numbers, finite and from %(lowest)s to %(highest)s."), 0, 255)


def _parse_numbers(values: list[object], error_message: str, minimum: float, maximum: float) -> Array:
    error = InputError(error_message, lowest=int(minimum), highest=int(maximum))
    if not set(map(type, values)) <= {int, float}:
        raise error
    try:
        numbers = np.array(values, dtype=np.float64)
    except OverflowError:
        raise error from None
    if not minimum <= numbers.min() <= numbers.max() <= maximum:  # NaN fails every comparison
        raise error
    return numbers


def _remove_stray_dots(strokes: Strokes) -> Strokes:
    """Drop up to two dots outside the bounding box of the lines: an accidental tap would shrink the drawing."""
    if len(strokes) == 1:
        return strokes
    lines = [stroke for stroke in strokes if len(stroke) > 1 and (stroke != stroke[0]).any()]
    if not 0 < len(strokes) - len(lines) <= 2 or not lines:
        return strokes
    points = np.concatenate(lines)
    top_left = points.min(axis=0)
    bottom_right = points.max(axis=0)
    return [stroke for stroke in strokes if ((top_left <= stroke[0]) & (stroke[0] <= bottom_right)).all()]
