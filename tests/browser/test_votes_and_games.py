from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from tests.support.browsers import draw_strokes
from tests.support.drawings import DIGITS

# Lists the elements that overflow the stage, or have text under 20 px.
FIND_LAYOUT_VIOLATIONS = """(stage) => [...stage.querySelectorAll(":not(polyline, input)")].filter((element) => {
    const [box, frame] = [element, stage].map((each) => each.getBoundingClientRect());
    const hasText = [...element.childNodes].some((node) => node.data?.trim());
    const isSmall = hasText && parseFloat(getComputedStyle(element).fontSize) < 19.9;
    const isClipped = element.matches("li, td, dd, .choices") && element.scrollWidth > element.clientWidth + 2;
    return box.width && (isSmall || isClipped || box.bottom > frame.bottom + 1 || box.right > frame.right + 1);
}).map((element) => element.outerHTML.slice(0, 80))"""


@pytest.fixture
def presenter(room_server, open_page):
    return open_page(room_server.presenter)


@pytest.fixture
def phone(room_server, open_page):
    return open_page(room_server.join, phone=True)


def click_first_button(page, name):
    page.get_by_role("button", name=name).first.click()


def start_game(presenter, name):
    click_first_button(presenter, "Votes and games")
    click_first_button(presenter.locator("#games-menu"), name)


def start_vote(presenter, question, choices):
    click_first_button(presenter, "Votes and games")
    presenter.get_by_label("Your own question").fill(question)
    for letter, choice in zip("ABCDEF", choices, strict=False):
        presenter.get_by_label(f"Choice {letter}").fill(choice)
    click_first_button(presenter, "Start the vote")


def expect_stage_fits(presenter, text):
    stage = presenter.locator("#stage")
    expect(stage).to_contain_text(text)
    for width, height in (1024, 768), (1280, 720):
        presenter.set_viewport_size({"width": width, "height": height})
        assert not stage.evaluate(FIND_LAYOUT_VIOLATIONS)


def test_last_offline_vote_is_counted(presenter, phone):
    start_vote(presenter, "Tea or coffee?", ["Tea", "Coffee", "Water"])
    phone.get_by_role("radio", name="Tea").tap()
    expect(phone.get_by_text("Counted.")).to_be_visible()
    phone.context.set_offline(True)
    phone.get_by_role("radio", name="Water").tap()
    phone.get_by_role("radio", name="Coffee").tap()
    expect(phone.locator("#offline")).to_be_visible()
    expect(phone.get_by_text("Counted.")).to_be_hidden()
    phone.context.set_offline(False)
    expect(phone.get_by_text("Counted.")).to_be_visible()
    phone.reload()
    expect(phone.get_by_role("radio", name="Coffee")).to_be_checked()
    click_first_button(presenter, "Count hands too")
    presenter.get_by_label("Hands for C").press_sequentially("12")
    expect(presenter.locator("#stage")).to_contain_text("13 votes")
    click_first_button(presenter, "Show the votes")
    expect(presenter.locator(".choice strong")).to_have_text(["0", "1", "12"])


@pytest.mark.parametrize(
    ("question_length", "choice_count", "choice_length"), [(200, 6, 80), (90, 4, 36)], ids=["small", "large"]
)
def test_longest_vote_fits_projector_at_each_font_size(presenter, phone, question_length, choice_count, choice_length):
    choices = [(f"{index} or so, " * 9)[:choice_length] for index in range(choice_count)]
    start_vote(presenter, ("What will it say? " * 12)[:question_length], choices)
    phone.get_by_role("radio").first.tap()
    expect_stage_fits(presenter, "1 vote")
    click_first_button(presenter, "Show the votes")
    click_first_button(presenter, "B is right")
    expect_stage_fits(presenter, "Right answer")


def test_keypad_resets_for_each_digit(presenter, phone):
    start_game(presenter, "Class against machine")
    phone.get_by_role("radio", name="4").tap()
    expect_stage_fits(presenter, "1 vote")
    click_first_button(presenter, "Show the answer")
    expect_stage_fits(presenter, "The writer meant")
    click_first_button(presenter, "Next digit")
    expect(phone.get_by_text("2 of 6")).to_be_visible()
    expect(phone.get_by_role("radio", checked=True)).to_have_count(0)
    for button_name in ["Show the answer", "Next digit"] * 4 + ["Show the answer", "Show the result"]:
        click_first_button(presenter, button_name)
    expect_stage_fits(presenter, "The machine wins")


def test_fool_it_drawing_is_submitted_judged_and_wins(presenter, phone):
    start_game(presenter, "Fool it")
    expect(phone.locator("#prompt")).to_contain_text("Fool it")
    target_digit = phone.locator("#prompt").inner_text()[-1]
    draw_strokes(phone, DIGITS[(int(target_digit) + 1) % 10])
    click_first_button(phone, "Send")
    expect(presenter.locator(".counters dd")).to_have_text(["1", "1"])
    click_first_button(presenter, "Show the finalists")
    expect(phone.get_by_text("This one is yours!")).to_be_visible()
    presenter.locator("#columns").get_by_role("button", name=target_digit).click()
    click_first_button(presenter, "Show the answer")
    expect_stage_fits(presenter, "Fooled!")
    click_first_button(presenter, "Show the result")
    expect_stage_fits(presenter, "The winner")
    expect(phone.get_by_text("Your drawing won!")).to_be_visible()


def test_weight_buttons_are_reenabled_after_cooldown(room_server, presenter, phone):
    for _ in range(15):
        build_opener(ProxyHandler({})).open(room_server.join, timeout=30).close()
    start_game(presenter, "Be the network")
    for _ in range(3):
        phone.get_by_role("button", name="Raise my weight").tap()
        expect(phone.get_by_role("button", name="Raise my weight")).to_be_disabled()
    click_first_button(presenter, "Hold a weight here too")
    click_first_button(presenter, "Lower")
    expect_stage_fits(presenter, "4 steps")
    click_first_button(presenter, "Race the learning rule")
    expect_stage_fits(presenter, "Goal after")
