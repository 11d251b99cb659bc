import re

import pytest
from playwright.sync_api import expect

from tests.support.browsers import LAN_NAME, Touchscreen, click_button, draw_strokes
from tests.support.drawings import DIGITS, DOODLES, transform_strokes
from tests.support.server import ROOM_OPTIONS, Server, find_free_port


def send_drawing(phone, strokes):
    Touchscreen(phone).draw(strokes)
    click_button(phone, "Send")


def expect_prompt(phone, expected_text):
    expect(phone.locator("#prompt")).to_have_text(expected_text)


@pytest.fixture
def projector(open_page, room_server):
    return open_page(room_server.presenter)


@pytest.fixture
def phone(open_page, room_server):
    return open_page(room_server.join, phone=True)


def test_full_round_with_two_guests(open_page, data_dir):
    port = find_free_port()
    with Server(data_dir, *ROOM_OPTIONS, "--public-url", f"http://{LAN_NAME}:{port}", port=port) as server:
        projector = open_page(server.presenter)
        link_guest = open_page(server.join, phone=True)
        code_guest = open_page(f"http://{projector.inner_text('#join-address')}", phone=True)
        code_guest.get_by_label("Type the code").fill(projector.inner_text("#join-code").lower())
        click_button(code_guest, "Join")
        expect(projector.get_by_role("status")).to_have_text("2 joined")
        assert link_guest.evaluate("isSecureContext") is False

        click_button(projector, "Ask for 7")
        for phone, digit in (link_guest, 7), (code_guest, 2):
            expect_prompt(phone, "Draw a 7")
            send_drawing(phone, DIGITS[digit])
            expect(phone.get_by_role("status")).to_have_text(str(digit))
        send_drawing(code_guest, DOODLES["face"])
        expect(projector.locator(".tile")).to_have_text(["7→2 ✗", "7 ✓"])
        expect(projector.locator("#scores li").first).to_contain_text("33%")
        projector.locator(".tile").first.click()
        projector.get_by_label("Label").select_option("2")
        expect(projector.locator("#scores li").first).to_contain_text("67%")
        with projector.expect_popup() as popup:
            projector.get_by_role("link", name="Look inside").click()
        expect(popup.value.get_by_role("status").first).to_have_text("2")

        popup.value.wait_for_load_state()
        popup.value.get_by_label("Why?").check(force=True)
        expect(popup.value).to_have_url(re.compile(r"/\?(model=convnet&)?sample=drawing-\d+&view=why$"))
        assert "[[" not in popup.value.evaluate("JSON.stringify([sessionStorage, localStorage, history.state])")

        old_code = projector.locator("#join-code").inner_text()
        projector.get_by_text("Remove this attendee…").click()
        click_button(projector, "Remove attendee")
        expect(projector.locator("#join-code")).not_to_have_text(old_code)
        expect(projector.locator(".tile")).to_have_text(["7 ✓"])
        review_page = projector.context.new_page()
        review_page.goto(f"{server.url}/room/review?show=hidden")
        click_button(review_page, "Let attendee 2 back in")
        review_page.get_by_role("link", name="Waiting (1)").click()
        review_page.locator(".tile").click()
        click_button(review_page, "Approve")
        expect(projector.locator(".tile")).to_have_count(3)

        projector.get_by_role("button", name="Freeze").dblclick(delay=150)
        expect(link_guest.get_by_text("Paused")).to_be_visible()
        click_button(projector, "Unfreeze")
        click_button(projector, "End round")
        expect(link_guest.get_by_text("The round is over")).to_be_visible()
        expect(link_guest.get_by_role("button", name="Send")).to_be_hidden()


def test_offline_drawings_arrive_exactly_once_after_reload(projector, phone):
    def drop_response(route):
        route.fetch()
        route.abort()

    click_button(projector, "Ask for all ten")
    expect_prompt(phone, "Draw a 0")
    phone.context.set_offline(True)
    send_drawing(phone, DIGITS[0])
    expect_prompt(phone, "Draw a 1")
    expect(phone.get_by_role("button", name="Undo")).to_be_disabled()
    send_drawing(phone, DIGITS[1])
    expect(phone.locator("#waiting")).to_have_text("Waiting to be sent: 2")
    Touchscreen(phone).draw(DIGITS[2])

    phone.route("**/play/send", drop_response)
    phone.context.set_offline(False)
    expect(projector.locator(".tile")).to_have_text(["0 ✓"])
    phone.reload()
    phone.unroute_all(behavior="wait")
    expect(projector.locator(".tile")).to_have_text(["1 ✓", "0 ✓"])
    expect(phone.locator("#waiting")).to_be_hidden()
    phone.get_by_role("button", name="Send").dblclick()
    expect(projector.locator(".tile")).to_have_text(["2 ✓", "1 ✓", "0 ✓"])
    expect_prompt(phone, "Draw a 3")
    expect(phone.locator("#notice")).to_be_empty()


def test_drawing_keeps_its_original_prompt(projector, phone):
    click_button(projector, "Ask for 3")
    expect_prompt(phone, "Draw a 3")
    Touchscreen(phone).draw(DIGITS[3])
    click_button(projector, "Ask for 8")
    expect(phone.get_by_text("The room has moved on")).to_be_visible()
    expect(phone.get_by_role("status")).to_be_empty()
    expect_prompt(phone, "Draw a 3")
    click_button(phone, "Send")
    expect_prompt(phone, "Draw an 8")
    click_button(projector, "Any digit")
    expect(projector.locator(".tile")).to_have_text(["3 ✓"])


def test_free_drawing_predicts_at_stroke_end_and_is_cleared_by_new_round(projector, phone):
    requests = []
    phone.on("request", lambda request: request.url.endswith("/predict") and requests.append(request))
    expect_prompt(phone, "Draw any digit")
    Touchscreen(phone).draw(DIGITS[3])
    expect(phone.get_by_role("status")).to_have_text("3")
    assert len(requests) == len(DIGITS[3])
    click_button(projector, "Ask for 5")
    expect_prompt(phone, "Draw a 5")
    expect(phone.get_by_role("status")).to_be_empty()
    click_button(phone, "Undo")
    click_button(phone, "Send")
    expect(phone.get_by_role("status")).to_have_text("3")


def test_rejected_drawing_returns_to_canvas(projector, phone):
    click_button(projector, "Ask for 4")
    expect_prompt(phone, "Draw a 4")
    phone.route("**/play/send", lambda route: route.continue_(post_data="round=999"), times=1)
    send_drawing(phone, DIGITS[4])
    expect(phone.locator("#notice")).to_contain_text("That round does not exist")
    click_button(phone, "Send")
    expect(projector.locator(".tile")).to_have_text(["4 ✓"])


def test_drawing_stays_queued_while_disk_is_full(projector, phone):
    phone.route("**/play/send", lambda route: route.fulfill(status=507, body="<p>No space.</p>"))
    send_drawing(phone, DIGITS[4])
    expect(phone.locator("#notice")).to_have_text("No space.")
    expect(phone.locator("#waiting")).to_be_visible()
    phone.unroute_all(behavior="wait")
    expect(projector.locator(".tile")).to_have_text(["4"])


def test_inspect_link_suppresses_notification_for_current_round(projector, phone):
    click_button(projector, "Ask for 2")
    expect_prompt(phone, "Draw a 2")
    send_drawing(phone, DIGITS[2])
    phone.get_by_role("link", name="Look inside").click()
    expect(phone.locator("#invitation input")).to_be_attached()
    assert phone.get_by_role("link", name="Join in").count() == 0
    click_button(projector, "Ask for 3")
    expect(phone.get_by_role("link", name="Join in")).to_be_visible()


def test_guest_on_another_page_is_notified_and_keeps_drawing(projector, phone):
    phone.get_by_role("link", name="Draw", exact=True).click()
    Touchscreen(phone).draw(DIGITS[6])
    expect(phone.get_by_role("status").first).to_have_text("6")
    click_button(projector, "Ask for 2")
    phone.get_by_role("link", name="Join in").click()
    expect_prompt(phone, "Draw a 2")
    phone.go_back()
    expect(phone.get_by_role("status").first).to_have_text("6")


@pytest.mark.parametrize(("width", "height"), [(360, 640), (740, 360)])
def test_prompt_canvas_and_send_button_fit_viewport(phone, width, height):
    phone.set_viewport_size({"width": width, "height": height})
    for selector in "#prompt", "canvas", "#send":
        expect(phone.locator(selector)).to_be_in_viewport(ratio=1)


def test_wipe_updates_other_tabs_and_clears_guest_storage(room_server, projector, phone):
    second_tab = projector.context.new_page()
    second_tab.goto(f"{room_server.url}/room")
    click_button(projector, "Export or wipe")
    old_code = projector.inner_text("#join-code")
    click_button(projector, "Change the code")
    expect(second_tab.locator("#join-code")).not_to_have_text(old_code)

    phone.route("**/play/send", lambda route: route.abort())
    send_drawing(phone, DIGITS[1])
    Touchscreen(phone).draw(DIGITS[7])
    count_stored_drawings = "JSON.stringify([{...localStorage}, {...sessionStorage}]).split('strokes').length - 1"
    assert phone.evaluate(count_stored_drawings) == 2
    click_button(projector, "Export or wipe")
    projector.get_by_label("Delete every drawing").check()
    click_button(projector, "Wipe the room")
    expect(projector.get_by_role("status")).to_have_text("0 joined")
    expect(second_tab.locator("#join-code")).to_have_text(projector.inner_text("#join-code"))
    expect(phone.get_by_label("Type the code")).to_be_visible()
    phone.wait_for_load_state()
    assert phone.evaluate(count_stored_drawings) == 0


def test_presenter_can_submit_drawings_without_guests(open_page, data_dir):
    with Server(data_dir) as server:
        projector = open_page(f"{server.url}/room")
        player_page = open_page(f"{server.url}/?play")
        click_button(projector, "Ask for 4")
        expect_prompt(player_page, "Draw a 4")
        draw_strokes(player_page, DIGITS[4])
        click_button(player_page, "Send")
        expect(projector.locator(".tile")).to_have_text(["4 ✓"])


def test_custom_classes_are_collected_trained_and_saved_on_room_page(open_page, data_dir):
    with Server(data_dir) as server:
        page = open_page(f"{server.url}/room")
        click_button(page, "Teach it anything")
        page.get_by_label("Thing 1").fill("house")
        page.get_by_label("Thing 2").fill("House")
        click_button(page, "Start collecting")
        expect(page.locator("#notice")).to_contain_text("House")
        page.get_by_label("Thing 2").fill("zigzag")
        click_button(page, "Start collecting")
        for index, name in enumerate(["house", "zigzag"] * 3):
            expect_prompt(page, f"Draw: {name}")
            draw_strokes(page, transform_strokes(DOODLES[name], zoom=1 - index / 20))
            click_button(page, "Send")
            expect(page.locator(".unrevealed")).to_have_count(index + 1)
        click_button(page, "Reveal")
        expect(page.locator("#stage img")).to_have_count(6)
        click_button(page, "Train with a head start")
        expect(page.locator("#head-start")).to_contain_text("2 of 2 right")
        expect_prompt(page, "Now test it")
        draw_strokes(page, DOODLES["house"])
        expect(page.get_by_role("status").first).to_have_text("house")
        click_button(page, "Open or save")
        page.get_by_label("Name for this model").fill("Our things")
        click_button(page, "Save")
        expect(page.locator("#saved")).to_contain_text("Saved as Our things")
        page.keyboard.press("Escape")
        page.get_by_role("link", name="Look inside").click()
        expect(page.get_by_role("status").first).to_have_text("house")


def test_freeze_hides_and_preserves_draft(projector, phone):
    click_button(projector, "Ask for 3")
    expect_prompt(phone, "Draw a 3")
    Touchscreen(phone).draw(DIGITS[3])
    click_button(projector, "Freeze")
    expect(phone.get_by_text("Paused")).to_be_visible()
    expect(phone.locator("#send")).to_be_hidden()
    click_button(projector, "Unfreeze")
    click_button(phone, "Send")
    expect(projector.locator(".tile")).to_have_text(["3 ✓"])


def test_wipe_clears_drawing_in_another_tab(open_page, data_dir):
    with Server(data_dir) as server:
        projector = open_page(f"{server.url}/room")
        draw_strokes(projector, DIGITS[4])
        click_button(projector, "Send")
        projector.locator(".tile").click()
        with projector.expect_popup() as popup:
            projector.locator("#drawing").get_by_role("link", name="Look inside").click()
        expect(popup.value.get_by_role("status").first).to_have_text("4")
        projector.keyboard.press("Escape")
        click_button(projector, "Export or wipe")
        projector.get_by_label("Delete every drawing").check()
        click_button(projector, "Wipe the room")
        expect(popup.value.locator("[name=sample]")).to_have_value("example")
        assert "strokes" not in popup.value.url
