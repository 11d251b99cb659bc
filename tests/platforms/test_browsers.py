"""The main jobs, in Firefox and WebKit, against a real server."""

import re
from contextlib import contextmanager

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

from tests.platforms.client import CookieClient
from tests.support.drawings import DIGITS, render_photo
from tests.support.server import ROOM_OPTIONS, Server, wait_until

# Pages replace their parts as they change, so finding and reading are done in one step.
TEXTS = "return [...document.querySelectorAll(arguments[0])].map((each) => each.innerText.trim())"
BOXES = "return [...document.querySelectorAll(arguments[0])].map((each) => each.getBoundingClientRect().toJSON())"
LOADED = "return document.readyState === 'complete' && !document.documentElement.dataset.left"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as server:
        yield server.url


@contextmanager
def wait_for_navigation(browser):
    """A driver may hand back control before the next page's scripts have run."""
    browser.execute_script("document.documentElement.dataset.left = 'yes'")
    yield
    wait_until(lambda: browser.execute_script(LOADED))


def open_page(browser, address, size=(1280, 860)):
    browser.set_window_size(*size)
    with wait_for_navigation(browser):
        browser.get(address)


def find_element(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def expect_texts(browser, selector, *texts):
    try:
        wait_until(lambda: browser.execute_script(TEXTS, selector) == list(texts))
    except AssertionError:
        pytest.fail(f"{selector} says {browser.execute_script(TEXTS, selector)}, not {texts}.")


def draw_strokes(browser, strokes):
    """With the mouse. Points run from 0 to 100 across the canvas."""
    [box] = browser.execute_script(BOXES, "canvas.drawing-canvas")
    actions = ActionChains(browser, duration=0)
    mouse = actions.w3c_actions.pointer_action
    for stroke in strokes:
        for index, (x, y) in enumerate(stroke):
            mouse.source.create_pointer_move(0, box["x"] + x * box["width"] / 100, box["y"] + y * box["height"] / 100)
            if index == 0:
                mouse.pointer_down()
        mouse.pointer_up()
    actions.perform()


def test_drawing_reloading_and_undoing(browser, url):
    open_page(browser, url)
    draw_strokes(browser, DIGITS[4])
    expect_texts(browser, "#verdict", "4")
    with wait_for_navigation(browser):
        browser.refresh()
    expect_texts(browser, "#verdict", "4")
    find_element(browser, "#clear").click()
    expect_texts(browser, "#verdict", "Empty")
    find_element(browser, "#undo").click()
    expect_texts(browser, "#verdict", "4")


def test_uploading_a_photo(browser, url, tmp_path):
    render_photo(DIGITS[8]).save(tmp_path / "photo.jpg")
    open_page(browser, url)
    find_element(browser, "#upload [type=file]").send_keys(str(tmp_path / "photo.jpg"))
    expect_texts(browser, "#verdict", "8")


def test_switching_bits(browser, url):
    open_page(browser, f"{url}/bits?bits=1110")
    expect_texts(browser, "#verdict b", "0")
    find_element(browser, "[aria-label='Bit 4']").click()
    expect_texts(browser, "#verdict b", "7")
    wait_until(lambda: "bits=1111" in browser.current_url)


def test_stepping_through_the_notebooks_code(browser, url):
    open_page(browser, f"{url}/learn?line=6")
    find_element(browser, "#learn-next").click()
    wait_until(lambda: "errors = targets - outputs" in "".join(browser.execute_script(TEXTS, "[aria-current=step]")))


@pytest.mark.parametrize("path", ["/?view=way-in&sample=test-0", "/data?show=raw"])
def test_number_grids_do_not_collapse(browser, url, path):
    open_page(browser, url + path)
    cells = wait_until(lambda: browser.execute_script(BOXES, ".pixel-table td"))
    assert min(cell["height"] / cell["width"] for cell in cells) > 0.6


def test_joining_by_the_code_and_sending(browser, data_dir):
    with Server(data_dir, *ROOM_OPTIONS) as server:
        presenter = CookieClient(server, server.presenter)
        presenter.post("/room/activity", kind="digit_round", ask="7")
        code = re.search(r'id="join-code"[^>]*>\s*(\w+)', presenter.get("/room"))[1]

        open_page(browser, f"{server.url}/join", (500, 900))
        find_element(browser, "[name=code]").send_keys(code)
        with wait_for_navigation(browser):
            find_element(browser, "main form button").click()
        expect_texts(browser, "#prompt", "Draw a 7")
        draw_strokes(browser, DIGITS[7])
        find_element(browser, "#send").click()
        expect_texts(browser, ".submission-result #verdict", "7")
        [drawing] = presenter.export_drawings()
        assert (str(drawing["label"]), len(drawing["strokes"])) == ("7", 1)

        open_page(browser, server.presenter)
        expect_texts(browser, ".tile", "7 ✓")
