from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageChops, ImageDraw, ImageOps

from tests.support.drawings import DIGITS, DOODLES, build_arc, encode_image, render_painting, transform_strokes
from tests.support.photos import classify_picture, render_page, render_sheet_on_desk
from webapp.preprocessing.pipeline import extract_ink, preprocess_picture

SQUARE = [[15, 15], [85, 15], [85, 85], [15, 85], [15, 15]]
WALLS = [[20, 40], [80, 40], [80, 90], [20, 90], [20, 40]]
SKETCHES = {
    **DOODLES,
    "square": [SQUARE],
    "diamond": [[[50, 5], [90, 50], [50, 95], [10, 50], [50, 5]]],
    "window": [SQUARE, [[50, 15], [50, 85]], [[15, 50], [85, 50]]],
    "dice": [SQUARE, *(build_arc(offset, offset, 3, 3, 0, 360) for offset in (32, 50, 68))],
    "house with a window": [WALLS, [[20, 40], [50, 8], [80, 40]], *transform_strokes([SQUARE], 0.25, 37, 50)],
    "sun": [build_arc(50, 50, 20, 20, 0, 360)]
    + [[build_arc(50, 50, radius, radius, angle, angle)[0] for radius in (32, 42)] for angle in range(0, 360, 45)],
    "rain": [build_arc(50, 25, 35, 14, 0, 360), *([[x, y], [x - 2, y + 6]] for x in (30, 50, 70) for y in (52, 76))],
    "letter i": [[[50, 40], [50, 90]], build_arc(50, 24, 1.5, 1.5, 0, 360)],
}


@pytest.mark.parametrize(
    ("digit", "desk", "frame_fraction", "tilt", "shift", "ruling"),
    [
        (4, "brown", 0.7, 6, (0, 0), None),
        (3, "black", 0.33, -20, (0.2, -0.2), None),
        (7, "black", 1.0, 20, (0, 0), None),
        (2, "blue", 0.7, -12, (0.27, 0.2), None),
        (5, "white", 0.5, 15, (0, 0), None),
        (9, "brown", 0.6, 19, (0, 0), "lines"),
        (6, "black", 0.8, -17, (0.1, 0), "squares"),
        (8, "brown", 1.7, 18, (0, 0), "squares"),
    ],
)
def test_digit_on_sheet_on_desk_is_classified(digit, desk, frame_fraction, tilt, shift, ruling):
    assert classify_picture(
        render_sheet_on_desk(render_page(DIGITS[digit], ruling=ruling), desk, frame_fraction, tilt, shift)
    ) == str(digit)


@pytest.mark.parametrize(
    ("desk", "paper", "ruling"),
    [("marble", (222, 214, 204), None), ("marble", (218, 217, 205), "squares"), ("grey", (134, 134, 134), "lines")],
)
def test_low_contrast_sheet_is_detected_by_tint_or_ruling(desk, paper, ruling):
    sheet = np.asarray(render_page(DIGITS[3], ruling=ruling)) / (236, 234, 226) * paper
    assert classify_picture(render_sheet_on_desk(Image.fromarray(sheet.astype(np.uint8)), desk, 0.5, 17)) == "3"


@pytest.mark.parametrize(("digit", "desk", "tilt"), [(9, "black", 19), (4, "brown", -20), (2, "oak", 18)])
def test_digit_on_small_rotated_card_is_classified(digit, desk, tilt):
    card = render_page(transform_strokes(DIGITS[digit], 0.7, 15, 15)).crop((0, 245, 700, 695))
    assert classify_picture(render_sheet_on_desk(card, desk, 1 / 3, tilt)) == str(digit)


@pytest.mark.parametrize(("desk", "shift"), [("black", (0.1, 0)), ("carpet", (0, 0)), ("blue", (-0.13, 0.2))])
@pytest.mark.parametrize("digit", [0, 8])
def test_marker_digit_that_fills_sheet_is_classified(digit, desk, shift):
    sheet = render_page([])
    sheet.paste((40, 70, 170), (-200, -75), render_painting(DIGITS[digit], (1100, 1100), 0, 255, 7, "L"))
    assert classify_picture(render_sheet_on_desk(sheet, desk, 0.72, 7, shift)) == str(digit)


@pytest.mark.parametrize("digit", [2, 5, 9])
def test_faint_digit_under_shadow_bands_is_classified(digit):
    bands = 1 - 0.13 * np.abs(np.sin(np.arange(950) / 70)) ** 3
    sheet = np.asarray(render_page(DIGITS[digit], ink=(226, 208, 202), pen=0.9)) * bands[:, None, None]
    assert classify_picture(render_sheet_on_desk(Image.fromarray(sheet.astype(np.uint8)), "brown", 0.8, -8)) == str(
        digit
    )


def render_ruled_photo(strokes, row_positions, column_positions, ink=(40, 50, 140), rule=(120, 130, 170), width=3):
    """A close-up, on which the pen darkens a rule as real ink does."""
    paper = Image.new("RGB", (400, 400), (225, 222, 215))
    for line in [(0, y, 400, y) for y in row_positions] + [(x, 0, x, 400) for x in column_positions]:
        ImageDraw.Draw(paper).line(line, rule, width)
    combined = ImageChops.multiply(paper, render_painting(strokes, paper.size, "white", ink, 1.3))
    return render_sheet_on_desk(combined, "white", 1.02, size=(520, 520))


@pytest.mark.parametrize("digit", [3, 6, 8])
@pytest.mark.parametrize(
    ("row_positions", "column_positions", "width"),
    [([230], [110], 4), ([60, 200, 340], [40, 180, 320], 13)],
    ids=["cross", "bold"],
)
def test_digit_on_close_up_of_grid_paper_is_classified(digit, row_positions, column_positions, width):
    assert classify_picture(
        render_ruled_photo(
            transform_strokes(DIGITS[digit], 0.65, 20, 17),
            row_positions,
            column_positions,
            rule=(95, 100, 140),
            width=width,
        )
    ) == str(digit)


@pytest.mark.parametrize("digit", [0, 2, 9])
@pytest.mark.parametrize("column_positions", [(110, 370), (30, 200, 370)])
def test_dotted_grid_cell_is_not_detected_as_box_or_sheet(digit, column_positions):
    paper = Image.new("RGB", (420, 400), (165, 165, 162))
    draw = ImageDraw.Draw(paper)
    for line in [(0, y, 420, y) for y in (40, 280)] + [(x, 0, x, 400) for x in column_positions]:
        draw.line(line, (60, 68, 100), 6)
    for x, y in product(range(0, 420, 8), (100, 160, 220, 340)):
        draw.ellipse((x, y, x + 4, y + 4), (75, 75, 85))
    ink = render_painting(transform_strokes(DIGITS[digit], 0.6, 24, 16), paper.size, "white", (60, 70, 150), 1.3)
    assert classify_picture(
        render_sheet_on_desk(ImageChops.multiply(paper, ink), "white", 1.06, size=paper.size)
    ) == str(digit)


@pytest.mark.parametrize("digit", [4, 7])
def test_shaded_grid_cell_is_not_detected_as_sheet(digit):
    paper = Image.new("RGB", (600, 800), (170, 170, 165))
    draw = ImageDraw.Draw(paper)
    draw.rectangle((380, 80, 560, 240), (153, 153, 148))
    for line in [(0, y, 600, y) for y in range(80, 800, 160)] + [(x, 0, x, 800) for x in range(20, 600, 180)]:
        draw.line(line, (50, 60, 100), 6)
    for x, y in product(range(0, 600, 10), range(160, 800, 160)):
        draw.line((x, y, x + 4, y), (70, 70, 90), 2)
    paper.paste((170, 30, 40), (60, 340), render_painting(DIGITS[digit], (300, 300), 0, 255, 3, "L"))
    assert classify_picture(paper) == str(digit)


@pytest.mark.parametrize("tilt", [0, 9])
def test_picture_cropped_to_form_box_is_classified(tilt):
    form = render_painting([SQUARE], (400, 400), pen=0.8)
    form.paste(0, mask=render_painting(transform_strokes(DIGITS[5], 0.6, 20, 20), form.size, 0, 255, 2, "L"))
    form = form.rotate(tilt, Image.Resampling.BICUBIC, fillcolor="white")
    assert classify_picture(form.crop(ImageOps.invert(form).getbbox()), "PNG") == "5"


def test_stroke_on_ruled_line_of_same_color_is_kept():
    two = [[*build_arc(48, 34, 18, 18, 190, 390), [29, 80], [72, 80]]]
    assert (
        classify_picture(
            render_ruled_photo(two, [20, 120, 220, 320], [], ink=(110,) * 3, rule=(120, 118, 114), width=5)
        )
        == "2"
    )


def test_margin_line_is_not_second_digit():
    sheet = render_page(DIGITS[6], ruling="lines")
    ImageDraw.Draw(sheet).line([(170, 330), (170, 620)], (200, 60, 60), 5)
    assert classify_picture(sheet) == "6"


@pytest.mark.parametrize("tilt", [-20, 20])
def test_tilted_sheet_is_deskewed(tilt):
    left, top, right, bottom = extract_ink(
        encode_image(render_sheet_on_desk(render_page(DIGITS[1]), "brown", 0.6, tilt), "JPEG")
    ).getbbox()
    assert right - left < 0.1 * (bottom - top)


@pytest.mark.parametrize("ruling", [None, "lines"])
def test_blank_sheet_on_desk_is_empty(ruling):
    assert classify_picture(render_sheet_on_desk(render_page([], ruling=ruling), "brown", 0.6, 9)) == "empty"


def test_ink_along_ruled_line_is_kept():
    sheet = render_painting([], (400, 400), (230, 230, 230))
    for y in (36, 336):
        ImageDraw.Draw(sheet).line([(0, y), (400, y)], (140, 140, 140), 6)
    sheet.paste((200, 70, 70), mask=render_painting(DIGITS[2], (400, 400), 0, 255, 1.5, "L"))
    assert classify_picture(sheet) == "2"


@pytest.mark.parametrize(
    ("digit", "box_pen", "scale", "cells", "tilt"),
    [
        (5, 0.6, 0.6, 1, 0),
        (1, 2, 0.6, 1, 0),
        (0, 4, 0.5, 1, 0),
        (3, 0.6, 1.1, 1, 0),
        (7, 0.8, 0.7, 2, 0),
        (9, 0.8, 0.7, 1, 14),
    ],
)
def test_form_box_is_ignored(digit, box_pen, scale, cells, tilt):
    form = render_painting(
        [transform_strokes([SQUARE], 1, -70 * cell)[0] for cell in range(cells)], (800, 320), pen=box_pen
    )
    form.paste(
        0,
        mask=render_painting(
            transform_strokes(DIGITS[digit], scale, 50 - 50 * scale, 50 - 50 * scale), form.size, 0, 255, 2, "L"
        ),
    )
    assert classify_picture(form.rotate(tilt, Image.Resampling.BICUBIC, fillcolor="white"), "PNG") == str(digit)


def test_speck_beside_digit_is_removed():
    assert classify_picture(render_painting([*DIGITS[3], [[95, 90], [96, 90]]], (400, 300), pen=1.5)) == "3"


@pytest.mark.parametrize(
    ("name", "cropped"),
    [(name, False) for name in SKETCHES] + [(name, True) for name in ("face", "house", "house with a window", "sun")],
)
def test_sketch_keeps_all_strokes(name, cropped):
    picture = render_painting(SKETCHES[name], (400, 400), pen=1.5, mode="L")
    picture = picture.crop(ImageOps.invert(picture).getbbox()) if cropped else picture
    expected_mask = np.asarray(picture) < 128
    ink_mask = np.asarray(extract_ink(encode_image(picture)))
    assert ink_mask[expected_mask].mean() > 0.97
    assert ink_mask.sum() < 1.5 * expected_mask.sum()


@settings(max_examples=40, deadline=None)
@given(st.integers(1, 400), st.integers(1, 400), st.integers(1, 12), st.integers(0, 2**32 - 1))
def test_arbitrary_pattern_and_size_give_image(width, height, blocks, seed):
    pattern = Image.fromarray(np.random.default_rng(seed).choice(np.uint8([0, 90, 255]), (blocks, blocks)))
    assert preprocess_picture(encode_image(pattern.resize((width, height), Image.Resampling.NEAREST))).shape == (784,)
