import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browsers import disable_player_sync, draw_strokes
from tests.support.drawings import DIGITS
from tests.support.lessons import start_lesson
from tests.support.server import ROOM_OPTIONS, Server
from webapp.lessons.bundled import load_bundled_lessons

# Lengthens the heading by 35%, then reports page scrolling, a heading under 32 px, and overflowing elements.
MEASURE_OVERFLOW = """() => {
  const heading = document.querySelector("h1");
  heading.dataset.text ??= heading.textContent;
  heading.textContent = heading.dataset.text + heading.dataset.text.slice(0, heading.dataset.text.length * 0.35);
  const { scrollHeight, scrollWidth } = document.documentElement;
  const parts = [...figure.querySelectorAll("section, section > *")];
  const bottom = (element) => element.getBoundingClientRect().bottom;
  const outside = parts.filter((part) => bottom(part) > bottom(figure) + 2);
  const isSmall = parseFloat(getComputedStyle(heading).fontSize) < 32;
  return [scrollHeight > innerHeight, scrollWidth > innerWidth, isSmall, outside.length];
}"""


def test_keyboard_and_paired_phone_control_lesson(open_page, tmp_path):
    with Server(tmp_path, *ROOM_OPTIONS) as server:
        presenter = open_page(server.presenter)
        guest = open_page(server.join, phone=True)
        presenter.goto(f"{server.url}/lessons")
        presenter.get_by_role("button", name="Pair my phone").click()
        phone = open_page(presenter.locator("#pair-link").get_attribute("href"), phone=True)
        expect(presenter.locator("#pair-code")).to_have_text(phone.locator("#pair-code").inner_text())
        presenter.get_by_role("button", name="Yes, pair it").click()
        expect(phone.get_by_role("heading")).to_contain_text("Start a lesson")

        presenter.goto(f"{server.url}/lessons/taster/1")
        # Otherwise the new step could arrive mid-stroke and clear the canvas.
        guest.reload()
        draw_strokes(guest, DIGITS[3])
        guest.get_by_role("button", name="Send").click()
        expect(presenter.locator(".tile")).to_have_count(1)
        phone.get_by_role("button", name="Hide a drawing").click()
        phone.locator("#drawings button").click()
        expect(presenter.locator(".tile")).to_have_count(0)
        phone.get_by_role("button", name="Close").click()

        phone.get_by_role("button", name="Next").click()
        presenter.wait_for_url("**/taster/2")
        expect(guest.locator("#activity")).to_contain_text("784 numbers")
        presenter.keyboard.press("b")
        expect(presenter.locator("#lesson-blank")).to_be_visible()
        phone.get_by_role("button", name="Show the screen").click()
        expect(presenter.locator("#lesson-blank")).to_be_hidden()

        # After a click on a tab, arrow keys must still control the lesson.
        presenter.get_by_label("Why?").click()
        presenter.keyboard.press("ArrowRight")
        presenter.wait_for_url("**/taster/3")
        guest.get_by_label("Something else").click()
        expect(presenter.locator("#stage")).to_contain_text("1 vote")
        presenter.keyboard.press("PageDown")
        expect(presenter.locator("#stage .bar")).to_have_count(2)
        presenter.wait_for_load_state()
        presenter.keyboard.press("PageDown")
        expect(presenter.locator("h1")).to_contain_text("no longer reads the 7")
        expect(guest.locator("#activity")).to_contain_text("You were right!")


def test_figures_are_interactive_and_external_links_are_blocked(open_page, server_url):
    page = start_lesson(open_page("about:blank"), server_url, "taster", 4)
    draw_strokes(page, DIGITS[7])
    page.wait_for_url(re.compile("strokes"))
    page.reload()
    expect(page.locator("#verdict")).to_have_text("7")
    page.locator("#figure a.term").first.dispatch_event("click")
    page.keyboard.press("PageUp")
    page.wait_for_url("**/taster/3")
    page.go_back()
    expect(page.locator("#verdict")).to_have_text("7")

    # The open step would follow the player, and abort the navigation to the next lesson.
    page.goto("about:blank")
    start_lesson(page, server_url, "school", 8)
    page.locator(".labels").get_by_text("3").click()
    expect(page.locator(".thumbnails img").first).to_have_attribute("alt", re.compile("labelled 3"))
    assert "/lessons/school/8?" in page.url


def test_next_continues_from_clicked_line(open_page, server_url):
    page = start_lesson(open_page("about:blank"), server_url, "backprop", 6)
    line = page.locator("#listing [aria-current]")
    page.keyboard.press("ArrowRight")
    expect(line).to_contain_text("inputs =")
    page.locator("#listing").get_by_text("output_sums =").click()
    expect(page.locator("#scene")).to_have_attribute("data-line", "5")
    page.keyboard.press("ArrowRight")
    expect(line).to_contain_text("outputs =")
    page.reload()
    expect(line).to_contain_text("outputs =")
    page.keyboard.press("ArrowRight")
    page.wait_for_url("**/backprop/7")


def test_next_triggers_figure_action(open_page, data_dir, tmp_path):
    cases = [
        ("/bits?open=replay", "#play", "Pause"),
        ("/data?view=mistakes&model=classic&guess=on", "#step", "Next mistake"),
        ("/learn?view=rule", "#weight-15", "0.57"),
    ]
    steps = "".join(f'[[step]]\nsentence = "Watch."\nfigure = "{figure}"\n' for figure, _, _ in cases)
    lesson_path = tmp_path / "figures.toml"
    lesson_path.write_text(f'format = 1\ntitle = "Figures"\n{steps}')
    with Server(data_dir, "--lesson", str(lesson_path)) as server:
        for step_number, (_, selector, expected_text) in enumerate(cases, 1):
            page = start_lesson(open_page("about:blank"), server.url, "figures", step_number)
            expect(page.locator(selector)).not_to_have_text(expected_text)
            page.locator("#lesson-next").click()
            expect(page.locator(selector)).to_have_text(expected_text)
            page.close()


@pytest.mark.parametrize("name", load_bundled_lessons())
def test_steps_fit_projector_and_worksheet_fits_one_page(open_page, server_url, name):
    page = open_page(f"{server_url}/lessons/{name}/worksheet")
    for paper_format in "A4", "Letter":
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper_format))) == 1
    disable_player_sync(page)
    start_lesson(page, server_url, name)
    for step in load_bundled_lessons()[name].steps:
        page.goto(f"{server_url}/lessons/{name}/{step.number}")
        for width, height in (1280, 720), (1024, 768):
            page.set_viewport_size({"width": width, "height": height})
            assert page.evaluate(MEASURE_OVERFLOW) == [False, False, False, 0], (step.number, width)


def test_lesson_pages_have_no_axe_violations(open_page, server_url):
    page = open_page("about:blank")
    disable_player_sync(page)
    start_lesson(page, server_url, "taster")
    paths = "", "/taster", "/taster/worksheet", "/taster/5", "/taster/3?preview", "/school/restart"
    for path in *(f"/lessons{path}" for path in paths), "/notes":
        page.goto(server_url + path)
        results = Axe().run(page)
        assert not results.violations_count, (path, results.generate_report())
        expect(page.locator("#pairing")).to_be_hidden()


def test_back_after_wrong_code_shows_join_form_and_new_class_wipes_room(open_page, tmp_path):
    with Server(tmp_path, *ROOM_OPTIONS) as server:
        presenter = open_page(server.presenter)
        presenter.goto(f"{server.url}/lessons/taster/1")
        phone = open_page(f"{server.url}/join", phone=True)
        for code in "AAAAAA", "EEEEEE":
            phone.locator("#code").fill(code)
            with phone.expect_navigation():
                phone.get_by_role("button", name="Join").click()
        phone.goto(f"{server.url}/join")
        phone.go_back()
        expect(phone.get_by_text("That is not the code")).to_be_visible()
        phone.goto(server.join)
        draw_strokes(phone, DIGITS[3])
        phone.get_by_role("button", name="Send").click()
        expect(presenter.locator(".tile")).to_have_count(1)

        presenter.goto(f"{server.url}/lessons")
        presenter.get_by_role("button", name="Start over").click()
        presenter.get_by_role("button", name="A new class").click()
        presenter.wait_for_url("**/taster/1")
        expect(presenter.locator("#join-code")).to_be_visible()
        expect(presenter.locator(".tile")).to_have_count(0)
