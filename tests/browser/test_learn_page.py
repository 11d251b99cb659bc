import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browsers import draw_strokes
from tests.support.drawings import DIGITS

GET_FONT_SIZES = """() => [...document.querySelectorAll('.main-view *, .sidebar *')]
    .filter((item) => item.checkVisibility() && !item.closest('small, sup, .code-signature, .code-comment'))
    .filter((item) => [...item.childNodes].some((node) => node.nodeType === 3 && node.data.trim()))
    .map((item) => parseFloat(getComputedStyle(item).fontSize) * (item.getScreenCTM?.().a ?? 1))"""


def get_current_line(page):
    return page.locator("[aria-current=step]")


def press_keys(page, *keys):
    """Chromium can drop keys until a new page has been painted, which hovering waits for."""
    page.locator(".explanation").hover()
    for key in keys:
        page.keyboard.press(key)


def get_center(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_keys_step_through_code_and_update_url(open_page, server_url):
    page = open_page(f"{server_url}/learn")
    press_keys(page, *["ArrowRight"] * 6, "PageDown", "PageDown", "ArrowLeft")
    expect(page).to_have_url(re.compile("line=7"))
    expect(get_current_line(page)).to_contain_text("errors = targets - outputs")
    page.get_by_role("button", name="Error 0.68").click()
    expect(page.locator(".arithmetic")).to_contain_text("0.68")
    page.reload()
    expect(page.locator(".arithmetic")).to_be_visible()
    page.go_back()
    expect(page.locator(".arithmetic")).to_have_count(0)
    press_keys(page, "PageUp")
    expect(get_current_line(page)).to_contain_text("outputs = self.activation_function")


def test_autoplay_stops_at_last_line(open_page, server_url):
    page = open_page(f"{server_url}/learn?line=10")
    page.get_by_role("button", name="Auto-run").click()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    expect(page.get_by_text("After update 1")).to_be_visible()
    expect(page.get_by_role("button", name="Auto-run")).to_be_visible()
    press_keys(page, "ArrowRight")
    expect(page.get_by_role("status")).to_contain_text("Update 2")


def test_offline_step_is_retried(open_page, server_url):
    page = open_page(f"{server_url}/learn?line=2")
    page.context.set_offline(True)
    press_keys(page, "ArrowRight")
    expect(page.locator("#offline")).to_be_visible()
    page.context.set_offline(False)
    expect(get_current_line(page)).to_contain_text("hidden_sums = ")


def test_drawn_digit_is_labeled_trained_on_and_restored(open_page, server_url):
    page = open_page(f"{server_url}/learn?view=digit")
    draw_strokes(page, DIGITS[4])
    expect(page.get_by_role("status")).to_contain_text("say which digit")
    page.get_by_role("button", name="4", exact=True).click()
    press_keys(page, *["ArrowRight"] * 12)
    page.get_by_role("button", name="Repeat").click(click_count=3)
    expect(page.get_by_role("status")).to_contain_text(re.compile("4 examples.*is now 4"))
    page.get_by_role("button", name="100", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("104 examples")
    page.reload()
    page.get_by_role("button", name="Draw", exact=True).click()
    expect(page.locator("canvas")).to_be_visible()
    draw_strokes(page, [[[20, 95], [80, 95]]])
    expect(page.get_by_role("status")).to_contain_text("say which digit")
    assert page.url.count("]],[[") == 2


def test_weight_changes_by_drag_keys_and_curve_click(open_page, server_url):
    page = open_page(f"{server_url}/learn?view=rule")
    weight = page.get_by_role("slider", name="hidden neuron 1 to output 1")
    total_error = page.locator(".status")
    x, y = get_center(weight)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y - 80, steps=8)
    page.mouse.up()
    expect(weight).to_have_attribute("aria-valuenow", "1.27")
    expect(total_error).not_to_contain_text("0.301")
    for _ in range(3):
        page.keyboard.press("ArrowDown")
    expect(weight).to_have_attribute("aria-valuenow", "0.97")
    page.mouse.click(*get_center(page.locator("#curve-axis")))
    expect(weight).to_have_text(re.compile(r"0\.0\d"))
    page.get_by_role("button", name="Start over").click()
    expect(total_error).to_contain_text("0.301")


def test_touch_drag_counts_as_one_move_and_does_not_scroll(open_page, server_url):
    page = open_page(f"{server_url}/learn?view=race", phone=True)
    weight = page.get_by_role("slider").first
    session = page.context.new_cdp_session(page)
    x, y = get_center(weight)
    for phase, offset_px in ("Start", 0), ("Move", 20), ("Move", 50), ("Move", 80):
        session.send(
            "Input.dispatchTouchEvent", {"type": f"touch{phase}", "touchPoints": [{"x": x, "y": y - offset_px}]}
        )
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(weight).to_have_attribute("aria-valuenow", "2.09")
    expect(page.get_by_text("after 1 move")).to_be_visible()
    assert page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, 360]


@pytest.mark.parametrize("query", ["line=11", "view=digit&line=12", "view=rule&weight=2", "view=race"])
def test_figure_meets_projector_size_limits(open_page, server_url, query):
    page = open_page(f"{server_url}/learn?{query}")
    assert page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]") == [1280, 720]
    main_view_box = page.locator(".main-view").bounding_box()
    assert main_view_box["width"] * main_view_box["height"] >= 1280 * 720 / 2
    assert min(page.evaluate(GET_FONT_SIZES)) >= 19.95


@pytest.mark.parametrize(
    "query", ["line=8&open=errors.0", "view=digit", "view=digit&line=11", "view=rule", "view=race"]
)
def test_page_has_no_axe_violations(open_page, server_url, query):
    results = Axe().run(open_page(f"{server_url}/learn?{query}", bypass_csp=True), context=".learn-page")
    assert not results.violations_count, results.generate_report()


def test_guest_can_step_and_update_weight(open_page, room_server):
    page = open_page(room_server.join, phone=True)
    page.goto(f"{room_server.url}/learn?view=digit&line=2")
    page.get_by_role("button", name="Run a line").tap()
    expect(page.locator(".current-line")).to_contain_text("hidden_sums = ")
    page.get_by_role("link", name="Be the rule").tap()
    page.get_by_role("button", name="Take the step").tap()
    expect(page.locator("#weight-15")).to_have_attribute("aria-valuenow", "0.57")


def test_embedded_figure_leaves_url_and_unused_keys_unchanged(open_page, server_url):
    page = open_page(f"{server_url}/learn?line=11")
    page.evaluate("""() => { document.querySelector(".learn-page").className = ""; window.unhandledKeys = [];
        addEventListener("keydown", (event) => event.defaultPrevented || unhandledKeys.push(event.key)) }""")
    press_keys(page, "ArrowRight")
    expect(page.get_by_text("After update 1")).to_be_visible()
    page.keyboard.press("PageDown")
    assert page.evaluate("unhandledKeys") == ["PageDown"]
    assert page.url.endswith("line=11")


def test_digit_and_training_survive_tab_changes(open_page, server_url):
    page = open_page(f"{server_url}/learn?view=digit")
    draw_strokes(page, DIGITS[4])
    page.locator("#learn-label-4").click()
    page.wait_for_url(re.compile("label=4"))
    page.goto(f"{page.url}&line=12")
    page.locator("#learn-more-10").click()
    expect(page.locator(".explanation")).to_contain_text("11 examples")
    expected_url = page.url
    page.get_by_role("link", name="Be the rule").click()
    expect(page.locator("#error-curve")).to_be_visible()
    page.get_by_role("link", name="Your digit").click()
    expect(page.locator(".explanation")).to_contain_text("11 examples. Its answer for your 4")
    assert page.url == expected_url


def test_canvas_accepts_strokes_after_back(open_page, server_url):
    page = open_page(f"{server_url}/learn?view=digit")
    canvas = page.locator("canvas").element_handle()
    page.locator("#learn-label-4").click()
    page.wait_for_url(re.compile("label=4"))
    page.go_back()
    expect(page.locator("#learn-label-4")).to_have_attribute("aria-pressed", "false")
    draw_strokes(page, DIGITS[1])
    page.wait_for_url(re.compile("strokes="))
    assert canvas.evaluate("canvas => canvas.isConnected")
