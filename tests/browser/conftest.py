import sqlite3
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browsers import launch_browser
from tests.support.server import ROOM_OPTIONS, Server

expect.set_options(timeout=30_000)
# The Data page's first declined count takes seconds of CPU time in each server, so only its own test requests it.
SKIP_DECLINED_COUNT = """addEventListener("htmx:config:request", (event) => {
    if (event.target.matches(".declined")) event.preventDefault();
})"""


class ReusableRoomServer(Server):
    def __init__(self, data_dir):
        super().__init__(data_dir, *ROOM_OPTIONS)
        self.database_path = data_dir / "room.sqlite3"
        # A wipe would invalidate the link that was printed at startup, so it is consumed here.
        assert self.presenter

    def wipe_room(self):
        headers = {
            "Cookie": f"glassnet-presenter={self._read_room_column('presenter_secret')}",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("POST", "/room/wipe", "confirm=yes", headers)
            assert connection.getresponse().status == 303
        self.join = f"{self.url}/join/{self._read_room_column('join_key')}"

    def _read_room_column(self, column):
        with closing(sqlite3.connect(self.database_path)) as database:
            return database.execute(f"SELECT {column} FROM room").fetchone()[0]


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch_browser(playwright)


@pytest.fixture(scope="session")
def server_url(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as server:
        yield server.url


@pytest.fixture(scope="session")
def shared_room_server(tmp_path_factory):
    with ReusableRoomServer(tmp_path_factory.mktemp("room")) as server:
        yield server


@pytest.fixture
def room_server(shared_room_server):
    """A shared server with an empty room. A test that leaves models, runs or a lesson behind starts its own."""
    shared_room_server.wipe_room()
    return shared_room_server


@pytest.fixture
def open_page(browser):
    """Opens a URL in a new browser context. Script errors and CSP violations fail the test."""
    errors = []

    def open_page(url, phone=False, fetch_declined_count=False, **options):
        viewport = {"width": 360, "height": 740} if phone else {"width": 1280, "height": 720}
        # Infinite animations would use a whole core.
        defaults = {"viewport": viewport, "has_touch": phone, "is_mobile": phone, "reduced_motion": "reduce"}
        page = contexts.enter_context(browser.new_context(**defaults | options)).new_page()
        if not fetch_declined_count:
            page.add_init_script(SKIP_DECLINED_COUNT)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        page.goto(url)
        return page

    with ExitStack() as contexts:
        yield open_page
    assert not errors
