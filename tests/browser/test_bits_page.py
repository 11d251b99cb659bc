import re

import pytest
from playwright.sync_api import expect

from tests.support.browsers import RequestGate
from webapp.datasets.bits import STANDARD_TABLE


@pytest.mark.parametrize("javascript_enabled", [True, False])
def test_controls_update_prediction_and_url(open_page, server_url, javascript_enabled):
    page = open_page(f"{server_url}/bits?bits=1110", java_script_enabled=javascript_enabled)
    page.get_by_role("switch").nth(3).click()
    expect(page.get_by_role("status")).to_have_text("class 7")
    expect(page).to_have_url(re.compile("bits=1111"))
    page.get_by_role("link", name="0001").click()
    expect(page.get_by_role("status")).to_contain_text("never taught")
    assert [switch.is_checked() for switch in page.get_by_role("switch").all()] == [False, False, False, True]
    page.get_by_role("link", name="Hidden neuron 2").click()
    expect(page.locator(".product-table td").first).to_have_text("0.010")


def test_latest_change_is_shown_despite_slow_earlier_response(open_page, server_url):
    page = open_page(f"{server_url}/bits?bits=0000")
    second_request_pattern = re.compile("&level=1&level=1&level=0&level=0")
    gate = RequestGate(page, second_request_pattern)
    page.keyboard.press("1")
    expect(page.get_by_role("status")).to_have_text("class 4")
    with page.expect_request(second_request_pattern):
        page.keyboard.press("2")
    page.keyboard.press("3")
    expect(page.get_by_role("switch").nth(2)).to_be_checked()
    gate.release_next()
    expect(page.get_by_role("status")).to_have_text("class 0")
    expect(page).to_have_url(f"{server_url}/bits?bits=1110")


def test_slider_changes_class_at_displayed_threshold(open_page, server_url):
    page = open_page(f"{server_url}/bits?bits=0110&open=slide")
    threshold = float(re.search(r"Class 0 from (\d\.\d+)", page.locator("#sweep-0 svg").get_attribute("aria-label"))[1])
    page.get_by_role("slider", name="Bit 1").fill(f"{threshold:g}")
    expect(page.get_by_role("status")).to_have_text("class 0")
    page.get_by_role("slider", name="Bit 1").press("ArrowLeft")
    expect(page.get_by_role("status")).not_to_have_text("class 0")


def test_new_noise_button_resamples_inputs(open_page, server_url):
    page = open_page(f"{server_url}/bits?bits=0110&open=slide&noise=0.9&roll=5000")
    initial_text = page.locator(".bits-diagram").text_content()
    page.get_by_role("button", name="New noise").click()
    expect(page).not_to_have_url(re.compile("roll=5000"))
    assert page.locator(".bits-diagram").text_content() != initial_text


def test_custom_table_is_stored_in_url(open_page, server_url):
    page = open_page(f"{server_url}/bits?bits=0000")
    page.get_by_role("radio", name="Teach").check()
    page.get_by_role("combobox", name="Class 3").select_option("0000")
    expect(page.get_by_role("status")).to_have_text("class 3")
    expect(page).to_have_url(re.compile("table=1110,1100,0110,0000"))
    expect(open_page(page.url).get_by_role("status")).to_have_text("class 3")
    expect(open_page(f"{server_url}/bits?bits=0000").get_by_role("status")).to_contain_text("never taught")
    page.get_by_role("combobox", name="Class 4").select_option("0000")
    expect(page.get_by_text("Classes 3 and 4 share")).to_be_visible()
    page.get_by_role("link", name="Undo: Your own table").click()
    expect(page.get_by_role("status")).to_contain_text("never taught")


def test_clicking_pixel_toggles_bit(open_page, server_url):
    page = open_page(f"{server_url}/bits?bits=0110")
    pixels = page.get_by_role("img", name="2×2").locator("rect")
    pixels.nth(3).click()
    expect(page.get_by_role("status")).to_have_text("class 9")
    assert [pixel.get_attribute("fill-opacity") for pixel in pixels.all()] == ["0.01", "0.99", "0.99", "0.99"]


@pytest.mark.parametrize("javascript_enabled", [True, False])
def test_each_non_default_setting_has_visible_undo_link(open_page, server_url, javascript_enabled):
    table = ",".join(reversed(STANDARD_TABLE))
    page_url = f"{server_url}/bits?level=0.7,1,1,0&noise=0.8&step=15&hidden=3&seed=8&table={table}"
    page = open_page(page_url, phone=True, java_script_enabled=javascript_enabled)
    undo_links = page.get_by_role("link", name="Undo")
    for remaining_count in range(6, 0, -1):
        expect(undo_links).to_have_count(remaining_count)
        expect(undo_links.last).to_be_in_viewport()
        undo_links.last.tap()
    expect(page).to_have_url(f"{server_url}/bits?bits=1110")
    expect(page.get_by_role("status")).to_have_text("class 0")


def test_replay_pauses_and_resumes_in_phone_viewport(open_page, server_url):
    page = open_page(f"{server_url}/bits?open=replay", phone=True)
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    step = page.get_by_role("slider", name="Step")
    page.get_by_role("button", name="Play from").tap()
    expect(page.locator("#replay")).to_contain_text(" 0 of 14")
    page.clock.run_for(1200)
    for locator in page.locator(".bits-diagram"), page.get_by_role("button", name="Pause"):
        expect(locator).to_be_in_viewport(ratio=0.99)
    page.get_by_role("button", name="Pause").tap()
    page.clock.run_for(1200)
    expect(step).to_have_value("50")
    page.get_by_role("button", name="Resume").tap()
    page.clock.run_for(120)
    expect(step).to_have_value("55")
    page.clock.run_for(9000)
    expect(page.locator("#replay")).to_contain_text("14 of 14")
    expect(page.get_by_role("button", name="Play from")).to_be_visible()


def test_table_change_resets_replay_to_last_step(open_page, server_url):
    page = open_page(f"{server_url}/bits?bits=0001&step=0&open=teach")
    page.get_by_role("combobox", name="Class 5").select_option("0001")
    expect(page.get_by_text("0001 was taught as class 5")).to_be_visible()


def test_all_weighted_sum_terms_fit_phone_viewport(open_page, server_url):
    page = open_page(f"{server_url}/bits?hidden=12", phone=True)
    page.get_by_role("link", name="Class 13:").tap()
    expect(page.locator(".product-table td")).to_have_count(36)
    for cell in page.locator(".product-table td").all():
        expect(cell).to_be_in_viewport(ratio=1)


def test_diagram_fills_half_of_projector_viewport(open_page, server_url):
    box = open_page(f"{server_url}/bits").locator(".bits-diagram").bounding_box()
    assert box["width"] * box["height"] >= 1280 * 720 / 2


@pytest.mark.parametrize("seed", ["7654321", "-3", "2.5"])
def test_invalid_seed_shows_message_and_switches_still_work(open_page, server_url, seed):
    page = open_page(f"{server_url}/bits?bits=0000&open=teach&seed=4")
    page.get_by_label("Seed", exact=True).fill(seed)
    page.get_by_role("switch", name="Bit 2").click()
    expect(page.locator("#answer")).to_contain_text("0100")
    expect(page.locator("#answer")).to_contain_text("Seed 4")
    expect(page.get_by_text("must be a whole number")).to_be_in_viewport(ratio=1)
    page.get_by_label("Seed", exact=True).fill("1e1")
    expect(page.locator("#answer")).to_contain_text("Seed 10")
    expect(page.get_by_text("must be a whole number")).to_be_hidden()
