import pytest
from playwright.sync_api import expect

from tests.support.browsers import RequestGate, Touchscreen, draw_strokes
from tests.support.drawings import DIGITS
from tests.support.server import Server, find_free_port

GERMAN_CATALOG = 'msgid "Look inside"\nmsgstr "Schau hinein"\n'
IDLE_HEADING = "Can a machine read your writing?"
# Lists the elements that are outside the viewport, overflow, or are too small to read or to touch.
FIND_LAYOUT_VIOLATIONS = """() => {
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const elements = document.querySelectorAll(
    "#kiosk :is(button, h1, h2, p, canvas, .instructions, .languages, .main-view)");
  return [...elements].filter((element) => {
    const box = element.getBoundingClientRect();
    if (!box.width || element.closest("[inert]")) return false;
    return box.right > innerWidth || box.bottom > innerHeight || element.scrollWidth > element.clientWidth + 1
      || (element.matches("button, .main-view") && element.scrollHeight > element.clientHeight + 1)
      || (element.matches(".instructions") && box.height > (innerWidth > innerHeight ? 8.6 : 14.4) * rem)
      || (element.matches("button") && Math.min(box.width, box.height) < 60)
      || parseFloat(getComputedStyle(element).fontSize) < 23.5;
  }).map((element) => `${element.tagName} ${element.textContent.trim().replace(/\\s+/g, " ").slice(0, 60)}`);
}"""


@pytest.fixture
def german_data_dir(data_dir):
    (data_dir / "translations").mkdir(parents=True)
    (data_dir / "translations" / "de.po").write_text(GERMAN_CATALOG, "utf-8")
    return data_dir


@pytest.fixture(scope="module")
def kiosk_url(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("kiosk"), "--kiosk") as server:
        yield server.url


def open_with_fake_clock(open_page, server_url):
    page = open_page("about:blank", has_touch=True)
    page.clock.install()
    page.goto(server_url)
    return page


def get_field(page, name):
    return page.locator(f"input[name={name}]")


def test_attract_animation_runs_until_user_draws(open_page, kiosk_url):
    page = open_page(kiosk_url, reduced_motion="no-preference")
    expect(get_field(page, "strokes")).not_to_have_value("")
    expect(get_field(page, "strokes")).not_to_have_value(get_field(page, "strokes").input_value())
    expect(page.get_by_role("status")).not_to_have_text("Empty")
    page.emulate_media(reduced_motion="reduce")
    draw_strokes(page, DIGITS[7])
    expect(page.get_by_role("heading", name="Is it right?")).to_be_visible()
    expect(page.get_by_role("status")).to_have_text("7")


def test_session_resets_after_idle_timeout(open_page, german_data_dir):
    with Server(german_data_dir, "--kiosk") as server:
        page = open_with_fake_clock(open_page, server.url)
        Touchscreen(page).draw(DIGITS[3])
        expect(page.locator(".step-draw #verdict")).to_have_text("3")
        page.locator("#next").tap()
        expect(page.locator(".step-inside .feature-map-image").first).to_be_visible()
        page.locator("#next").tap()
        page.get_by_role("button", name="3", exact=True).tap()
        page.get_by_role("button", name="Teach it my 3").tap()
        expect(page.get_by_role("status")).to_have_text("3")
        page.get_by_role("button", name="Deutsch").tap()
        expect(page.get_by_role("button", name="Schau hinein")).to_be_visible()
        expect(page.locator("html")).to_have_attribute("lang", "de")
        page.evaluate("localStorage.key1 = sessionStorage.key1 = 'value'")
        previous_strokes = get_field(page, "strokes").input_value()

        page.clock.fast_forward(51_000)
        expect(page.get_by_text("Still there?")).to_be_visible()
        page.touchscreen.tap(640, 140)
        page.clock.fast_forward(40_000)
        expect(page.get_by_text("Still there?")).to_be_hidden()
        expect(page.get_by_text("learned from 1 example")).to_be_visible()

        page.clock.fast_forward(20_000)
        expect(page.get_by_text(IDLE_HEADING)).to_be_visible()
        expect(page.get_by_role("status")).not_to_have_text("Empty")
        expect(page.locator("html")).to_have_attribute("lang", "en")
        assert get_field(page, "strokes").input_value() != previous_strokes
        assert get_field(page, "label").input_value() == get_field(page, "history").input_value() == ""
        assert page.evaluate("localStorage.length + sessionStorage.length") == 0
        assert page.context.cookies() == [] and page.url == f"{server.url}/"


def test_recovers_from_server_restart_during_session_and_reset(open_page, data_dir):
    port = find_free_port()
    with Server(data_dir, "--kiosk", port=port) as server:
        page = open_with_fake_clock(open_page, server.url)
    draw_strokes(page, DIGITS[4])
    expect(page.get_by_text("One moment, please")).to_be_visible()
    with Server(data_dir, "--kiosk", port=port):
        expect(page.locator(".step-draw #verdict")).to_have_text("4")
        expect(page.get_by_text("One moment, please")).to_be_hidden()

    page.clock.fast_forward(60_000)
    expect(page.locator(".step-invite #verdict")).to_have_text("Empty")
    expect(page.get_by_text("One moment, please")).to_be_visible()
    with Server(data_dir, "--kiosk", port=port):
        expect(page.get_by_role("status")).not_to_have_text("Empty")
        expect(page.get_by_text("One moment, please")).to_be_hidden()


def test_stale_response_after_reset_is_discarded(open_page, kiosk_url):
    page = open_page(kiosk_url)
    draw_strokes(page, DIGITS[2])
    expect(page.locator("#kiosk:not(.htmx-request) .step-draw #verdict")).to_have_text("2")
    gate = RequestGate(page, "**/kiosk?*")
    with page.expect_request("**/kiosk?*"):
        page.locator("#next").click()
    page.get_by_role("button", name="Finish").click()
    # The next request is queued until this response has been handled.
    with page.expect_request("**/kiosk?*"):
        gate.release_next()
    assert page.get_by_role("heading", level=1).inner_text() == IDLE_HEADING


def test_keyboard_activates_buttons_and_browser_actions_are_blocked(open_page, kiosk_url):
    page = open_page(kiosk_url)
    for name in "Touch to start", "Draw one for me":
        page.get_by_role("button", name=name).press("Enter")
    expect(page.get_by_role("button", name="Clear")).to_be_focused()
    is_default_allowed = """([type, keys]) =>
      document.body.dispatchEvent(new KeyboardEvent(type, {bubbles: true, cancelable: true, ...keys}))"""
    for event_type in "contextmenu", "dragstart", "dragover", "drop", "paste", "wheel":
        assert not page.evaluate(is_default_allowed, [event_type, {}]), event_type
    for event_options in {"key": "s", "ctrlKey": True}, {"key": "ArrowLeft", "altKey": True}, {"key": "F1"}:
        assert not page.evaluate(is_default_allowed, ["keydown", event_options]), event_options
    assert page.evaluate(is_default_allowed, ["keydown", {"key": "Tab"}])


@pytest.mark.parametrize("size", [(1280, 720), (720, 1280)])
def test_every_screen_fits_in_every_language(open_page, kiosk_url, size):
    page = open_page(kiosk_url, viewport={"width": size[0], "height": size[1]})
    violations = set()

    def check_screen(screen):
        expect(page.locator(screen)).to_be_attached()
        for button in page.locator(".languages button").all():
            button.click()
            expect(button).to_have_attribute("aria-pressed", "true")
            violations.update(page.evaluate(FIND_LAYOUT_VIOLATIONS))

    check_screen(".step-invite")
    page.locator("#next").click()
    check_screen(".step-draw")
    draw_strokes(page, DIGITS[5])
    check_screen(".step-draw .sure")
    for button, screen in [
        ("#next", ".step-inside"),
        ("#next", ".step-label"),
        ("[data-go='label=5']", ".step-learn"),
        ("#teach-own", ".score b"),
        ("#teach-others", "[data-go='history=own.100.100']"),
    ]:
        page.locator(button).click()
        check_screen(screen)
    assert not violations


def train_on_digit(page, digit):
    Touchscreen(page).draw(DIGITS[digit])
    expect(page.locator(".step-draw #verdict")).to_have_text(str(digit))
    page.locator("#step-learn").tap()
    page.get_by_role("button", name=str(digit), exact=True).tap()
    page.locator("#teach-own").tap()
    expect(page.get_by_text("learned from 1 example")).to_be_visible()


@pytest.mark.parametrize(("selector", "action"), [("canvas", "tap"), ("canvas", "click"), ("#finish", "tap")])
def test_press_that_dismisses_idle_prompt_keeps_digit_and_training(open_page, kiosk_url, selector, action):
    page = open_with_fake_clock(open_page, kiosk_url)
    train_on_digit(page, 2)
    expected_strokes = get_field(page, "strokes").input_value()
    page.clock.fast_forward(51_000)
    expect(page.get_by_text("Still there?")).to_be_visible()
    getattr(page.locator(selector), action)()
    expect(page.get_by_text("Still there?")).to_be_hidden()
    assert get_field(page, "strokes").input_value() == expected_strokes
    page.locator("#teach-own").tap()
    expect(page.get_by_text("learned from 2 examples")).to_be_visible()


def test_training_survives_step_changes_until_drawing_changes(open_page, kiosk_url):
    page = open_page(kiosk_url, has_touch=True)
    train_on_digit(page, 7)
    page.locator("#step-inside").tap()
    expect(page.locator(".step-inside")).to_be_attached()
    page.locator("#step-learn").tap()
    expect(page.get_by_text("learned from 1 example")).to_be_visible()
    page.locator("#step-draw").tap()
    Touchscreen(page).draw(DIGITS[1])
    page.locator("#step-learn").tap()
    expect(page.locator(".step-label")).to_be_attached()
