import json
from functools import partial

import pytest
from playwright.sync_api import expect

from tests.support.browsers import RequestGate, Touchscreen, draw_strokes, to_page_coordinates
from tests.support.drawings import DIGITS, transform_strokes

HAS_INK_AT = """([x, y]) => { const canvas = document.querySelector("canvas");
    return canvas.getContext("2d").getImageData(x * canvas.width / 100, y * canvas.height / 100, 1, 1).data[3] > 0 }"""


@pytest.fixture(params=["mouse", "touch"])
def page(request, open_page, server_url):
    page = open_page(
        server_url, phone=request.param == "touch", device_scale_factor=3 if request.param == "touch" else 2
    )
    page.draw = Touchscreen(page).draw if request.param == "touch" else partial(draw_strokes, page)
    page.verdict = page.get_by_role("status").first
    return page


def get_strokes(page):
    return [stroke for stroke in json.loads(page.input_value("[name=strokes]")) if stroke]


def test_verdicts_for_scaled_shifted_and_degenerate_strokes(page):
    for strokes, expected_verdict in [
        (DIGITS[3], "3"),
        (transform_strokes(DIGITS[2], 0.22, 76, 77), "2"),
        (transform_strokes(DIGITS[4], 1.1, -29, -15), "4"),
        ([[[50, 10], [50, 90]]], "1"),
        ([[[50, 50], [50, 50.6]]], "not a digit"),
        ([[[10, 50], [90, 50]]], "not a digit"),
    ]:
        page.draw(strokes)
        expect(page.verdict).to_have_text(expected_verdict)
        page.keyboard.press("c")
        expect(page.verdict).to_have_text("Empty")


def test_ink_follows_pointer_without_scrolling(page):
    page.evaluate("document.body.style.paddingBottom = '200vh'")
    page.draw([[[20, 90], [20, 50], [20, 10]]])
    assert (page.evaluate(HAS_INK_AT, [20, 50]), page.evaluate(HAS_INK_AT, [27, 50]), page.evaluate("scrollY")) == (
        True,
        False,
        0,
    )
    page.evaluate("document.documentElement.style.zoom = 0.67")
    page.draw([[[70, 90], [70, 10]]])
    assert (page.evaluate(HAS_INK_AT, [70, 50]), page.evaluate(HAS_INK_AT, [63, 50])) == (True, False)


def test_leaving_canvas_splits_stroke(page):
    page.draw([[[50, 10], [90, 10], [103, 10], [103, 90], [90, 90], [50, 90]]])
    page.mouse.move(*to_page_coordinates(page, [50, 50]))
    assert len(get_strokes(page)) == 2
    assert all(page.evaluate(HAS_INK_AT, point) for point in ([70, 10], [70, 90]))
    assert not any(page.evaluate(HAS_INK_AT, point) for point in ([95, 50], [99, 50], [50, 60]))


def test_second_touch_is_ignored(open_page, server_url):
    page = open_page(server_url, phone=True)
    touchscreen = Touchscreen(page)
    touchscreen.touch("Start", [30, 10])
    touchscreen.touch("Start", [30, 10], [80, 20])
    touchscreen.touch("Move", [30, 40], [80, 20])
    touchscreen.touch("Move", [30, 90], [80, 80])
    touchscreen.touch("End")
    expect(page.get_by_role("status").first).to_have_text("1")
    assert (len(get_strokes(page)), page.evaluate(HAS_INK_AT, [80, 50])) == (1, False)


@pytest.mark.parametrize("palm_offset", [1, 6], ids=["still", "sliding"])
def test_palm_is_rejected(open_page, server_url, palm_offset):
    page = open_page(server_url, phone=True)
    touchscreen = Touchscreen(page)
    palm_point = [85, 80 + palm_offset]
    touchscreen.touch("Start", [85, 80])
    touchscreen.touch("Move", palm_point)
    touchscreen.touch("Start", palm_point, [30, 10])
    for y in 25, 50, 90:
        touchscreen.touch("Move", palm_point, [30, y])
    touchscreen.touch("End")
    expect(page.get_by_role("status").first).to_have_text("1")
    assert [len(get_strokes(page)), page.evaluate(HAS_INK_AT, [30, 12]), page.evaluate(HAS_INK_AT, [85, 81])] == [
        1,
        True,
        False,
    ]


def test_tap_after_fast_stroke_is_delivered(open_page, server_url):
    page = open_page(server_url, phone=True)
    clear_button_box = page.get_by_role("button", name="Clear").bounding_box()
    for _ in range(3):
        Touchscreen(page).draw([[[50, y] for y in range(10, 91, 16)]])
        assert get_strokes(page)
        page.touchscreen.tap(clear_button_box["x"] + 20, clear_button_box["y"] + 20)
        expect(page.locator("[name=strokes]")).to_have_value("")


def test_orientation_change_preserves_drawing(page):
    page.draw(DIGITS[7])
    page.set_viewport_size({"width": 740, "height": 360})
    page.wait_for_function("() => document.querySelector('canvas').width / devicePixelRatio < 260")
    assert page.evaluate(HAS_INK_AT, [50, 17])
    expect(page.verdict).to_have_text("7")


def test_predicts_mid_stroke_and_undo_restores_each_state(open_page, server_url):
    page = open_page(server_url)
    verdict = page.get_by_role("status").first
    page.mouse.move(*to_page_coordinates(page, [50, 10]))
    page.mouse.down()
    page.mouse.move(*to_page_coordinates(page, [50, 90]))
    expect(verdict).to_have_text("1")
    page.mouse.up()
    page.get_by_role("button", name="Sample").click()
    expect(page.locator(".input-source")).to_contain_text("MNIST test-")
    page.wait_for_function(HAS_INK_AT, arg=[3, 3])
    page.get_by_role("button", name="Clear").click()
    page.keyboard.press("Control+z")
    expect(page.locator(".input-source")).to_contain_text("MNIST test-")
    page.keyboard.press("z")
    expect(page.locator(".input-source")).not_to_contain_text("MNIST")
    expect(verdict).to_have_text("1")


def test_stale_response_after_clear_is_discarded(page):
    gate = RequestGate(page, "**/prediction")
    page.draw([[[50, 10], [50, 90]]])
    page.keyboard.press("c")
    page.evaluate("""() => { window.verdictTexts = []; const verdict = document.getElementById("verdict");
        new MutationObserver(() => verdictTexts.push(verdict.textContent))
            .observe(verdict, {subtree: true, childList: true, characterData: true}) }""")
    for _ in range(2):
        gate.release_next()
    page.wait_for_selector("#exhibit:not(.htmx-request)")
    assert set(page.evaluate("verdictTexts")) <= {"Empty"}
    expect(page.verdict).to_have_text("Empty")


def test_offline_banner_shows_and_prediction_is_retried(page):
    page.context.set_offline(True)
    page.draw(DIGITS[5])
    expect(page.get_by_text("Offline")).to_be_visible()
    page.context.set_offline(False)
    expect(page.verdict).to_have_text("5")
    expect(page.get_by_text("Offline")).to_be_hidden()
