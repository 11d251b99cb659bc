"""Clutter on the sheet is removed, and every part of the digit is kept."""

import pytest
from PIL import ImageDraw, ImageFont

from tests.support.drawings import DIGITS, build_arc, transform_strokes
from tests.support.photos import PENS, classify_picture, render_page, render_sheet_on_desk


def draw_pen(draw):
    draw.line([(610, 180), (640, 800)], (200, 40, 40), 24)


def draw_punched_holes(draw):
    for y in 250, 480, 710:
        draw.ellipse([60, y, 96, y + 36], (50, 40, 30))


def draw_heading_and_footer(draw):
    draw.text((70, 110), "Write one digit below", "black", ImageFont.load_default(48))
    draw.text((70, 820), "Name: __________", "black", ImageFont.load_default(30))


def draw_underline(draw):
    draw.line([(130, 640), (570, 640)], "black", 4)


def draw_baseline(draw):
    draw.line([(130, 598), (570, 598)], "black", 4)


def draw_open_box(draw):
    draw.line([(160, 520), (160, 650), (540, 650), (540, 520)], "black", 4)


def draw_dashed_box(draw):
    for offset in range(0, 400, 24):
        for side in 0, 400:
            draw.line([(150 + offset, 270 + side), (164 + offset, 270 + side)], "black", 4)
            draw.line([(150 + side, 270 + offset), (150 + side, 284 + offset)], "black", 4)


def draw_rounded_box(draw):
    draw.rounded_rectangle([160, 260, 540, 680], 48, None, "black", 4)


@pytest.mark.parametrize(
    "draw_clutter",
    [
        draw_pen,
        draw_punched_holes,
        draw_heading_and_footer,
        draw_underline,
        draw_baseline,
        draw_open_box,
        draw_dashed_box,
        draw_rounded_box,
    ],
)
@pytest.mark.parametrize(("digit", "pen", "tilt"), [(3, "pencil", -9), (4, "ballpoint", 2), (6, "red pen", 15)])
def test_digit_is_classified_beside_clutter(draw_clutter, digit, pen, tilt):
    sheet = render_page(transform_strokes(DIGITS[digit], 0.7, 15, 15), *PENS[pen])
    draw_clutter(ImageDraw.Draw(sheet))
    assert classify_picture(render_sheet_on_desk(sheet, "brown", 0.85, tilt)) == str(digit)


def test_detached_bar_of_5_is_kept():
    five = [[[36, 26], [33, 52], *build_arc(45, 68, 19, 18, 240, 510)], [[20, 20], [95, 18]]]
    assert classify_picture(render_sheet_on_desk(render_page(five), "grey", 0.9, 5)) == "5"


def test_marker_1_beside_digit_is_not_removed_as_clutter():
    sheet = render_page(transform_strokes(DIGITS[6], 0.8, 30, 10))
    ImageDraw.Draw(sheet).line([(190, 350), (185, 600)], "black", 14)
    assert classify_picture(render_sheet_on_desk(sheet, "grey", 0.9, 5)) == "more than one digit"
