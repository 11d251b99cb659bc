import re

import pytest
from playwright.sync_api import expect


def test_misclassified_example_opens_on_draw_page(open_page, server_url):
    page = open_page(f"{server_url}/data")
    page.get_by_role("link", name="Mistakes").click()
    expect(page.locator(".confusion-matrix")).to_be_visible()
    page.get_by_label("Model").select_option("classic")
    expect(page).to_have_url(f"{server_url}/data?view=mistakes&model=classic")
    page.get_by_role("link", name="labelled 4 but read as 9").click()
    expect(page.locator("#digit h2")).to_contain_text("labelled 4 – unsure: 9 or 4")
    page.get_by_title("9", exact=True).and_(page.locator(".thumbnails a")).first.click()
    expect(page.locator("#digit h2")).to_contain_text("labelled 4, read as 9")
    page.get_by_role("link", name="Send to the draw page").click()
    expect(page.locator(".outputs .winner b")).to_have_text("9")


def test_guess_mode_reveals_labels_in_turn(open_page, server_url):
    page = open_page(f"{server_url}/data?view=mistakes&model=classic")
    heading = page.locator("#digit h2")
    first_heading = heading.inner_text()
    page.get_by_role("link", name="Let the room guess").click()
    expect(heading).to_have_text("What do you think this is?")
    page.get_by_role("link", name="Reveal").click()
    expect(heading).to_have_text(first_heading)
    page.keyboard.press("Enter")
    expect(heading).to_have_text("What do you think this is?")
    page.reload()
    page.get_by_role("link", name="Reveal").click()
    expect(heading).to_have_text(re.compile("labelled"))
    expect(heading).not_to_have_text(first_heading)


@pytest.mark.parametrize("size", [(360, 740), (800, 600)])
def test_navigation_preserves_scroll_position(open_page, server_url, size):
    page = open_page(f"{server_url}/data", viewport=dict(zip(("width", "height"), size, strict=True)))
    page.evaluate("scrollTo(0, 250)")
    page.get_by_role("link", name="Raw", exact=True).click()
    expect(page.locator(".pixel-table")).to_be_visible()
    assert page.evaluate("scrollY") == 250
    assert page.locator(".pixel-table td").first.evaluate("cell => parseFloat(getComputedStyle(cell).fontSize)") >= 12


@pytest.mark.timeout(900)
def test_declined_count_is_fetched_and_follows_the_model(open_page, server_url):
    page = open_page(f"{server_url}/data?view=mistakes&model=classic", fetch_declined_count=True)
    # Counting is slow, so the expected values come from the server's cache. tests/web checks them against the model.
    counts = set()
    for name in "classic", "convnet":
        response = page.request.get(f"{server_url}/data?view=mistakes&model={name}&declined=1", timeout=0)
        expected_text = re.search(r"declines \d+ of 10,000", " ".join(response.text().split()))[0]
        page.get_by_label("Model").select_option(name)
        expect(page.locator(".declined")).to_contain_text(expected_text)
        counts.add(expected_text)
    assert len(counts) == 2
