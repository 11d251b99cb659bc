import pytest
from playwright.sync_api import expect

from tests.support.browsers import disable_player_sync, draw_strokes
from tests.support.drawings import DIGITS
from tests.support.server import ROOM_OPTIONS, Server


def select_language(page, name):
    page.locator(".language-switch summary").click()
    with page.expect_navigation():
        page.get_by_role("link", name=name).click()


def expect_language(page, code):
    expect(page.locator("html")).to_have_attribute("lang", code)


@pytest.mark.parametrize("path", ["/", "/bits", "/learn", "/data", "/train"])
def test_back_preserves_language_choice(open_page, server_url, path):
    page = open_page(f"{server_url}{path}?lang=de")
    expect_language(page, "de")
    page.goto(f"{server_url}/glossary")
    select_language(page, "Français")
    expect_language(page, "fr")
    while "/glossary" in page.url:
        page.go_back()
    expect_language(page, "fr")


def test_language_change_preserves_page_state(open_page, server_url):
    page = open_page(server_url)
    example_verdict = page.get_by_role("status").inner_text()
    select_language(page, "Español")
    expect(page.get_by_role("status")).to_have_text(example_verdict)
    draw_strokes(page, DIGITS[7])
    page.wait_for_url(lambda current_url: "strokes=[[" in current_url)
    select_language(page, "Deutsch")
    expect(page.get_by_role("status")).to_have_text("7")
    page.locator("#clear").click()
    draw_strokes(page, DIGITS[3])
    expect(page.get_by_role("status")).to_have_text("3")
    expect(page.locator(".outputs .winner span")).to_contain_text(",")
    page.reload()
    expect_language(page, "de")


def test_guest_activity_is_rerendered_in_selected_language(open_page, data_dir):
    with Server(data_dir, *ROOM_OPTIONS) as server:
        presenter = open_page(server.presenter)
        phone = open_page(server.join, phone=True)
        disable_player_sync(presenter)
        presenter.goto(f"{server.url}/lessons/taster/3")
        phone.get_by_label("Something else").check()
        expect(presenter.locator("#stage")).to_contain_text("1 vote")
        select_language(phone, "Deutsch")
        expect(phone.get_by_label("Etwas anderes")).to_be_checked()
        presenter.goto(f"{server.url}/lessons/taster/1")
        expect(phone.locator("#prompt")).to_contain_text("Ziffer")
        expect_language(presenter, "en")
