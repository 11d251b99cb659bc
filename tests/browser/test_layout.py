import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browsers import draw_strokes
from tests.support.drawings import DIGITS, DOODLES
from tests.support.server import ROOM_OPTIONS, Server

NO_SCROLL_PATHS = [
    *("/", "/?strokes=[]", "/?sample=test-8&neuron=2.5&off=2.5", "/?sample=test-0&model=classic&neuron=2.7"),
    *("/?sample=test-8&layer=1&neuron=1.3", *(f"/?sample=test-1&view={view}" for view in ("way-in", "why", "imagine"))),
    *("/bits?bits=0000", "/data", "/data?view=mistakes&model=classic&show=scaled", "/room"),
]
ALL_PATHS = [
    *NO_SCROLL_PATHS,
    *("/bits?open=slide,teach&neuron=2.1&hidden=12", "/bits?open=replay&step=50"),
    *("/data?view=mistakes&model=classic&guess=on", "/play", "/train", "/room/review", "/join", "/nowhere"),
]
FIND_OVERLAPS = """selector => {
    const boxes = [...document.querySelectorAll(selector)].map(part => {
        const range = document.createRange();
        range.selectNodeContents(part);
        return [part.textContent.trim(), range.getBoundingClientRect()] }).filter(([, box]) => box.width);
    return boxes.flatMap(([text, a], index) => boxes.slice(0, index).filter(([, b]) =>
        a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 4 && b.top < a.bottom - 4
    ).map(([other]) => [text, other])) }"""


@pytest.fixture(scope="module")
def populated_server(tmp_path_factory, browser):
    with Server(tmp_path_factory.mktemp("data"), *ROOM_OPTIONS) as server, browser.new_context() as context:
        context.request.get(server.presenter)
        context.request.post(f"{server.url}/train/start", form={"preset": "notebook", "pace": "full"})
        context.request.post(f"{server.url}/room/activity", form={"kind": "free_drawing"})
        page = context.new_page()
        page.goto(f"{server.url}/play")
        for strokes in DIGITS[2], DIGITS[7], DOODLES["face"]:
            draw_strokes(page, strokes)
            with page.expect_response("**/play/send"):
                page.locator("#send").click()
        page.goto(f"{server.url}/train")
        expect(page.locator("#test-score")).to_be_visible()
        yield server


@pytest.mark.parametrize("phone", [False, True], ids=["projector", "phone"])
@pytest.mark.parametrize("paths", [ALL_PATHS[::2], ALL_PATHS[1::2]], ids=["even-pages", "odd-pages"])
def test_pages_have_no_axe_violations_or_horizontal_scroll(open_page, populated_server, phone, paths):
    page = open_page(populated_server.presenter, phone)
    failures = []
    for path in paths:
        page.goto(populated_server.url + path)
        for scheme in "light", "dark":
            page.emulate_media(color_scheme=scheme)
            for violation in Axe().run(page).response["violations"]:
                failures.append((path, scheme, violation["id"], violation["nodes"][0]["html"][:150]))
            if page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]:
                failures.append((path, scheme, "horizontal scroll"))
    assert failures == []


def test_pages_fit_320_px_viewport(open_page, populated_server):
    page = open_page(populated_server.presenter, phone=True, viewport={"width": 320, "height": 568})
    for path in ALL_PATHS:
        page.goto(populated_server.url + path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, path


def test_pages_fit_projector_without_scrolling(open_page, populated_server):
    page = open_page(populated_server.presenter)
    for path in NO_SCROLL_PATHS:
        page.goto(populated_server.url + path)
        assert page.evaluate("document.documentElement.scrollHeight") <= 720, path


def test_canvas_and_prediction_share_phone_viewport(open_page, server_url):
    page = open_page(server_url, phone=True)
    for locator in page.locator("canvas"), page.get_by_role("status"), page.locator(".outputs"):
        expect(locator).to_be_in_viewport(ratio=1)


def test_network_diagram_meets_projector_size_limits(open_page, server_url):
    page = open_page(server_url, reduced_motion="no-preference")
    main_view_box = page.locator(".main-view").bounding_box()
    assert main_view_box["width"] * main_view_box["height"] > 1280 * 720 / 2
    essential_text = page.locator(
        ".caption, .layer-size, .outputs li, .prediction-notes p, .main-view .tabs span, .input-source, .readout"
    )
    assert (
        min(essential_text.evaluate_all("parts => parts.map(part => parseFloat(getComputedStyle(part).fontSize))"))
        >= 20
    )
    for node, bar in zip(
        page.locator(".output-neurons-layer .node").all(), page.locator(".outputs li").all(), strict=True
    ):
        center_ys = [box["y"] + box["height"] / 2 for box in (node.bounding_box(), bar.bounding_box())]
        assert center_ys[0] == pytest.approx(center_ys[1], abs=2)
    assert page.evaluate("document.getAnimations().length")
    page.emulate_media(reduced_motion="reduce")
    assert not page.evaluate("document.getAnimations().length")


@pytest.mark.parametrize("phone", [False, True])
def test_large_text_does_not_overlap(open_page, server_url, phone):
    page = open_page(server_url, phone)
    page.context.new_cdp_session(page).send("Page.setFontSizes", {"fontSizes": {"standard": 26}})
    for path in "/?sample=test-0&off=1.2", "/data":
        page.goto(server_url + path)
        assert page.evaluate("parseFloat(getComputedStyle(document.body).fontSize)") == 26
        selector = ".tabs span, .tabs a, .outputs b, .outputs span, .button-group button, .layer-size"
        selector += ", .prediction-notes > *, .caption"
        assert page.evaluate(FIND_OVERLAPS, selector) == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], path


@pytest.mark.parametrize("phone", [False, True])
def test_predictions_cause_no_layout_shift(open_page, server_url, phone):
    def get_bounding_boxes():
        return [
            locator.bounding_box()
            for locator in page.locator("canvas, .verdict, .outputs, .pixels, .main-view .tabs, .layers").all()
        ]

    page = open_page(server_url, phone)
    initial_boxes = get_bounding_boxes()
    for strokes, verdict in (DIGITS[3], "3"), (DOODLES["face"], "not a digit"):
        draw_strokes(page, strokes)
        expect(page.get_by_role("status")).to_have_text(verdict)
        assert get_bounding_boxes() == initial_boxes
