"""Behavior of every page when the server is unreachable, the disk is full or the room is wiped."""

import pytest
from playwright.sync_api import expect

from tests.support.browsers import draw_strokes
from tests.support.drawings import DIGITS
from tests.support.server import ROOM_OPTIONS, Server, limit_file_size, wait_until

COUNT_REQUESTS = """window.requestCounts = { started: 0, finished: 0 };
    addEventListener("htmx:before:request", (event) => event.defaultPrevented || requestCounts.started++);
    addEventListener("htmx:finally:request", ({ detail }) => detail.ctx.response && requestCounts.finished++);"""


@pytest.fixture
def private_server(data_dir):
    """A server whose file size limit a test may change."""
    with Server(data_dir, *ROOM_OPTIONS) as server:
        yield server


def test_offline_banner_clears_without_further_requests(open_page, server_url):
    page = open_page(f"{server_url}/data")
    page.context.set_offline(True)
    page.evaluate("htmx.ajax('GET', '/api/bits/1110', {swap: 'none'})")
    expect(page.get_by_text("Offline")).to_be_visible()
    page.context.set_offline(False)
    expect(page.get_by_text("Offline")).to_be_hidden()


def test_unreadable_file_is_not_reported_as_offline(open_page, server_url, tmp_path):
    image_path = tmp_path / "moved.png"
    image_path.write_bytes(b"here for now")
    page = open_page(f"{server_url}/data")
    page.evaluate(
        """document.body.insertAdjacentHTML('beforeend', `<form hx-post="/api/digits" hx-encoding="multipart/form-data">
             <input type="file" name="image"><button>Upload</button></form>`); htmx.process(document.body)"""
    )
    page.locator("[name=image]").set_input_files(image_path)
    image_path.unlink()
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("cannot be read as a file")).to_be_visible()
    expect(page.get_by_text("Offline")).to_be_hidden()


def test_presenter_is_warned_when_guest_request_hits_full_disk(open_page, private_server):
    projector = open_page(private_server.presenter)
    with limit_file_size(1, private_server.process.pid):
        phone = open_page(private_server.join, phone=True)
        expect(phone.get_by_text("cannot store anything")).to_be_visible()
        expect(projector.locator("#storage-warning")).to_contain_text("room.sqlite3")
    phone.reload()
    expect(projector.locator("#storage-warning")).to_be_hidden()


def test_wipe_signs_out_guests_but_not_presenter(open_page, room_server):
    projector = open_page(room_server.presenter)
    phone = open_page(room_server.join, phone=True)
    assert projector.request.post(f"{room_server.url}/room/wipe", form={"confirm": "yes"}).ok
    expect(phone.get_by_label("Type the code from the screen")).to_be_visible()
    assert projector.reload().url == f"{room_server.url}/room"


def select_model_offline(page, model_name):
    page.context.set_offline(True)
    page.locator("[name=model]").select_option(model_name)
    expect(page.locator("#offline")).to_be_visible()


def test_model_selected_offline_loads_after_reconnect(open_page, server_url):
    expected_text = open_page(f"{server_url}/data?view=mistakes&model=classic").locator(".accuracy").inner_text()
    page = open_page(f"{server_url}/data?view=mistakes&model=mnist-only")
    select_model_offline(page, "classic")
    page.context.set_offline(False)
    expect(page.locator(".accuracy")).to_have_text(expected_text)
    assert "model=classic" in page.url


def test_latest_offline_navigation_wins_and_select_matches_it(open_page, server_url):
    page = open_page(f"{server_url}/data?model=convnet")
    select_model_offline(page, "classic")
    page.locator("#view-test").click()
    page.context.set_offline(False)
    expect(page.locator("#view-test")).to_have_attribute("aria-current", "true")
    expect(page.locator("[name=model]")).to_have_value("convnet")


def test_preset_selected_offline_loads_after_reconnect(open_page, server_url):
    expected_text = (
        open_page(f"{server_url}/train?preset=notebook").locator("#settings .preset-description").inner_text()
    )
    page = open_page(f"{server_url}/train?preset=quick")
    page.context.set_offline(True)
    page.locator("[name=preset]").select_option("notebook")
    expect(page.locator("#offline")).to_be_visible()
    page.context.set_offline(False)
    expect(page.locator("#settings .preset-description")).to_have_text(expected_text)


@pytest.mark.parametrize("is_restored_offline", [False, True])
def test_offline_banner_shows_after_history_restore(open_page, server_url, is_restored_offline):
    page = open_page(f"{server_url}/data")
    page.locator("#view-test").click()
    expect(page.locator("#view-test")).to_have_attribute("aria-current", "true")
    page.context.set_offline(is_restored_offline)
    page.evaluate("history.back()")
    if is_restored_offline:
        expect(page.locator("#offline")).to_be_visible()
        page.context.set_offline(False)
    expect(page.locator("#view-train")).to_have_attribute("aria-current", "true")
    expect(page.locator("#offline")).to_be_hidden()
    page.context.set_offline(True)
    page.locator("#view-test").click()
    expect(page.locator("#offline")).to_be_visible()


def start_activity(open_page, server, **form):
    assert open_page(server.presenter).request.post(f"{server.url}/room/activity", form=form).ok
    return open_page(server.join, phone=True)


def test_full_disk_notice_clears_when_drawing_arrives(open_page, private_server):
    phone = start_activity(open_page, private_server, kind="free_drawing")
    draw_strokes(phone, DIGITS[7])
    with limit_file_size(1, private_server.process.pid):
        phone.locator("#send").click()
        expect(phone.locator("#notice")).to_contain_text("cannot store anything")
    expect(phone.locator("#notice")).to_be_empty()


def test_vote_arrives_after_full_disk_is_freed(open_page, private_server):
    phone = start_activity(open_page, private_server, kind="class_vs_machine")
    with limit_file_size(1, private_server.process.pid):
        phone.get_by_role("radio").first.tap()
        expect(phone.locator("#notice")).to_contain_text("cannot store anything")
    expect(phone.get_by_text("Counted.")).to_be_visible()
    expect(phone.locator("#notice")).to_be_empty()


@pytest.mark.parametrize("status", [429, 500, 503])
def test_vote_is_retried_after_error_status(open_page, room_server, status):
    phone = start_activity(open_page, room_server, kind="class_vs_machine")
    phone.route("**/vote", lambda route: route.fulfill(status=status, headers={"HX-Reswap": "none"}), times=2)
    phone.get_by_role("radio").first.tap()
    expect(phone.get_by_text("Counted.")).to_be_visible()


@pytest.mark.parametrize(
    ("status", "expected_delays_ms"), [(500, [1000, 2000, 4000, 8000, 16_000, 16_000]), (429, [1000] * 3)]
)
def test_retry_backs_off_only_for_status_500(open_page, server_url, status, expected_delays_ms):
    page = open_page(f"{server_url}/bits?bits=0000")
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    page.route("**/bits/prediction*", lambda route: route.fulfill(status=status, headers={"HX-Reswap": "none"}))
    page.evaluate(COUNT_REQUESTS)
    page.get_by_role("switch").first.click()
    for count, delay_ms in enumerate(expected_delays_ms, 1):
        wait_until(lambda count=count: page.evaluate("requestCounts.finished") == count)
        page.clock.run_for(delay_ms - 1)
        assert page.evaluate("requestCounts.started") == count
        page.clock.run_for(1)
    page.unroute_all(behavior="wait")
    page.clock.resume()
    expect(page.get_by_role("status")).to_have_text("class 4")


def test_polling_pauses_during_backoff(open_page, server_url):
    page = open_page("about:blank")
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    page.route("**/room/live*", lambda route: route.fulfill(status=500, headers={"HX-Reswap": "none"}))
    page.goto(f"{server_url}/room")
    page.evaluate("document.getElementById('phone-poll')?.remove()")
    page.evaluate(COUNT_REQUESTS)
    page.clock.run_for(500)
    wait_until(lambda: page.evaluate("requestCounts.finished") == 1)
    page.clock.run_for(900)
    assert page.evaluate("requestCounts.started") == 1
    page.clock.run_for(700)
    assert page.evaluate("requestCounts.started") >= 2
