"""A second sheet on the desk counts if it holds a digit too. A page of words, or a phone, does not."""

import numpy as np
from PIL import Image

from webapp.preprocessing.stroke_width import measure_stroke_length, measure_stroke_width


def with_second_sheet(first: Image.Image, second: Image.Image) -> Image.Image:
    """The ink of the first sheet, with that of the second beside it if that may be a digit."""
    if not _may_be_a_digit(second):
        return first
    if not first.getbbox():
        return second
    first, second = (ink.crop(ink.getbbox()) for ink in (first, second))
    height = max(first.height, second.height)
    both = Image.new("1", (first.width + height // 2 + second.width, height))
    both.paste(first)
    both.paste(second, (both.width - second.width, 0))
    return both


def _may_be_a_digit(ink: Image.Image) -> bool:
    left, top, right, bottom = ink.getbbox() or (0, 0, 0, 0)
    height, lines = bottom - top, np.asarray(ink)
    is_large_and_upright = height > 0.15 * ink.height and right - left < 1.6 * height
    return (
        is_large_and_upright
        and measure_stroke_width(lines) < 0.2 * height
        and measure_stroke_length(lines) < 6 * height
    )
