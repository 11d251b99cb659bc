import pytest
from PIL import Image, ImageDraw

from tests.support.drawings import DIGITS, render_painting
from tests.support.photos import classify_picture, render_page, render_sheet_on_desk


@pytest.mark.parametrize("digit", [2, 6, 8])
@pytest.mark.parametrize(("paper", "ink"), [("black", "white"), ("indigo", "yellow")])
def test_digit_in_plot_with_axes_is_classified(digit, paper, ink):
    figure = Image.new("RGB", (620, 460), "white")
    figure.paste(
        render_painting(DIGITS[digit], (28, 28), paper, ink, 8).resize((360, 360), Image.Resampling.NEAREST), (130, 40)
    )
    draw = ImageDraw.Draw(figure)
    for number, x in enumerate(range(136, 490, 64)):
        draw.line((x, 400, x, 406), "black")
        draw.text((x, 410), str(5 * number), "black")
    assert classify_picture(figure, "PNG") == str(digit)


@pytest.mark.parametrize("digit", [0, 1, 4])
def test_digit_on_black_canvas_in_screenshot_is_classified(digit):
    window = Image.new("RGB", (700, 520), (228, 230, 236))
    window.paste((20, 80, 170), (0, 0, 700, 36))
    window.paste(render_painting(DIGITS[digit], (380, 380), "black", "white", 6), (40, 80))
    assert classify_picture(window, "PNG") == str(digit)


@pytest.mark.parametrize(("digit", "wall", "tilt"), [(3, "white", 3), (9, "marble", -14)])
def test_chalk_digit_on_board_is_classified(digit, wall, tilt):
    assert classify_picture(
        render_sheet_on_desk(render_painting(DIGITS[digit], (640, 480), (38, 66, 52), "white", 2), wall, 0.7, tilt)
    ) == str(digit)


def test_sheet_on_dark_mat_is_not_detected_as_ink():
    mat = Image.new("RGB", (1500, 1700), (30, 30, 34))
    mat.paste(render_page(DIGITS[5]), (400, 370))
    assert classify_picture(render_sheet_on_desk(mat, "white", 0.9, 4)) == "5"


def test_keyboard_is_not_detected_as_board():
    photo = render_sheet_on_desk(render_page(DIGITS[7]), "white", 0.5, 6, (0, 0.2))
    photo.paste((25, 25, 25), (60, 40, 690, 330))
    for x in range(90, 660, 50):
        for y in range(70, 300, 55):
            ImageDraw.Draw(photo).text((x, y), "K", "white", font_size=26)
    assert classify_picture(photo) == "7"
