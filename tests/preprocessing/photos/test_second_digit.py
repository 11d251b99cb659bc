"""A second digit in a picture is never dropped, and nothing else is taken for one."""

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont, ImageOps

from tests.support.drawings import DIGITS, render_painting, transform_strokes
from tests.support.photos import PENS, classify_picture, render_desk, render_page, render_sheet_on_desk

LEFT = (0.5, 0, 25)
RIGHT = (0.5, 50, 25)
DROPS_PENCIL = pytest.mark.xfail(
    strict=True,
    raises=AssertionError,
    reason="In 4 of 4 photos, pencil beside marker is taken for writing that shows through the paper, and dropped.",
)


def build_box(left, right, top=15, bottom=85):
    return [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]


def render_form(boxes, strokes):
    return ImageChops.darker(render_page(boxes, "black", 0.6), render_page(strokes, *PENS["ballpoint"]))


def render_notes_on_desk(*notes):
    photo = render_desk("brown", (1000, 700), np.random.default_rng(0))
    for sheet, left, tilt in zip(notes, (70, 540), (6, -4), strict=True):
        rotated = sheet.convert("RGBA").rotate(tilt, Image.Resampling.BICUBIC, expand=True)
        photo.paste(rotated, (left, 140), rotated)
    return photo


def render_note(strokes, paper="ivory"):
    return render_painting(strokes, (360, 380), paper, "navy", 1.6)


@pytest.mark.parametrize("pair", [(4, 7), (8, 1), (1, 1)])
@pytest.mark.parametrize("offset", [28, 130])
def test_second_digit_is_not_removed_as_noise(pair, offset):
    picture = render_painting(
        transform_strokes(DIGITS[pair[0]], 1, -offset) + transform_strokes(DIGITS[pair[1]], 1, offset),
        (900, 250),
        pen=2.5,
    )
    for variant in picture, picture.crop(ImageOps.invert(picture).getbbox()):
        assert classify_picture(variant, "PNG") == "more than one digit"


def test_two_digits_on_sheet_are_detected():
    strokes = transform_strokes(DIGITS[3], 0.5, 0, 25) + transform_strokes(DIGITS[1], 0.5, 60, 25)
    assert classify_picture(render_sheet_on_desk(render_page(strokes), "brown", 0.7, -10)) == "more than one digit"


def test_vertically_stacked_digits_are_detected():
    strokes = transform_strokes(DIGITS[4], 0.5, 25, 0) + transform_strokes(DIGITS[7], 0.5, 25, 52)
    assert classify_picture(render_sheet_on_desk(render_page(strokes), "oak", 0.8, 5)) == "more than one digit"


@pytest.mark.parametrize(
    "pens",
    [
        ("ballpoint", "pencil"),
        ("pencil", "red pen"),
        ("marker", "ballpoint"),
        ("red pen", "felt tip"),
        pytest.param(("marker", "pencil"), marks=DROPS_PENCIL),
        pytest.param(("pencil", "marker"), marks=DROPS_PENCIL),
    ],
)
@pytest.mark.parametrize("ruling", [None, "lines"])
def test_two_digits_in_different_pens_are_detected(pens, ruling):
    first, second = (
        render_page(transform_strokes(DIGITS[digit], *placement), *PENS[pen], ruling)
        for digit, placement, pen in zip((6, 2), (LEFT, RIGHT), pens, strict=True)
    )
    assert (
        classify_picture(render_sheet_on_desk(ImageChops.darker(first, second), "grey", 0.9, 7))
        == "more than one digit"
    )


def test_two_colors_in_tight_crop_are_detected():
    black, gray = (
        render_painting(transform_strokes(DIGITS[digit], 1, x), (600, 250), ink=ink, pen=pen)
        for digit, x, ink, pen in [(8, -35, "black", 4), (3, 35, "grey", 2)]
    )
    picture = ImageChops.darker(black, gray)
    assert classify_picture(picture.crop(ImageOps.invert(picture).getbbox()), "PNG") == "more than one digit"


@pytest.mark.parametrize(("pen", "strength"), [("marker", 0.2), ("ballpoint", 0.15), ("pencil", 0.12)])
def test_bleed_through_is_ignored(pen, strength):
    sheet = render_page(transform_strokes(DIGITS[6], *LEFT), *PENS[pen])
    reverse_side = render_painting(transform_strokes(DIGITS[2], *RIGHT), (500, 500), 0, round(255 * strength), 2, "L")
    sheet.paste("black", (100, 220), reverse_side.filter(ImageFilter.GaussianBlur(1.5)))
    assert classify_picture(render_sheet_on_desk(sheet, "blue", 0.9, -5)) == "6"


@pytest.mark.parametrize(
    "boxes",
    [
        [build_box(2, 47), build_box(53, 98)],
        [build_box(2, 50), build_box(50, 98)],
        [build_box(2, 98)],
        [build_box(2, 47)],
    ],
    ids=["apart", "joined", "both in one", "one outside"],
)
def test_two_digits_on_form_are_detected(boxes):
    strokes = transform_strokes(DIGITS[9], *LEFT) + transform_strokes(DIGITS[5], *RIGHT)
    assert classify_picture(render_sheet_on_desk(render_form(boxes, strokes), "oak", 0.9, 8)) == "more than one digit"


@pytest.mark.parametrize("placement", [LEFT, RIGHT])
def test_empty_box_beside_filled_box_is_ignored(placement):
    sheet = render_form([build_box(2, 47), build_box(53, 98)], transform_strokes(DIGITS[3], *placement))
    assert classify_picture(render_sheet_on_desk(sheet, "brown", 0.9, -6)) == "3"


def test_form_text_and_lines_are_not_digits():
    sheet = render_form([build_box(53, 98), [[10, 30], [10, 68]]], transform_strokes(DIGITS[4], *RIGHT))
    ImageDraw.Draw(sheet).text((60, 40), "Test 3", "black", ImageFont.load_default(160))
    assert classify_picture(render_sheet_on_desk(sheet, "brown", 0.9, 12)) == "4"


@pytest.mark.parametrize("paper", ["ivory", "khaki"])
def test_two_digits_on_two_sheets_are_detected(paper):
    assert (
        classify_picture(render_notes_on_desk(render_note(DIGITS[2]), render_note(DIGITS[7], paper)))
        == "more than one digit"
    )


@pytest.mark.parametrize("text", ["", "milk, 2 eggs\nbread\nflour\ncoffee, tea"])
def test_second_sheet_without_digit_is_ignored(text):
    text_note = render_note([], "khaki")
    ImageDraw.Draw(text_note).text((30, 50), text, "navy", ImageFont.load_default(50))
    assert classify_picture(render_notes_on_desk(text_note, render_note(DIGITS[7]))) == "7"
