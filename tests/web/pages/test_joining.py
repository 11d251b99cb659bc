"""The single-use Presenter link, and joining with a code or a link."""

import io
import re
import sys
from contextlib import closing
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.request import HTTPCookieProcessor, build_opener

import pytest

from tests.support.server import ROOM_OPTIONS, Server, limit_file_size
from webapp import create_app

BROWSER_HEADERS = {"Accept": "text/html"}


@pytest.fixture
def keys(room_app):
    return room_app.extensions["glassnet"].room.keys


def open_browser():
    return build_opener(HTTPCookieProcessor(CookieJar()))


def test_presenter_link_works_once_and_its_browser_may_reopen_it(visitor, keys):
    link = f"/presenter/{keys.create_link_token()}"
    first = visitor("stranger")
    second = visitor("stranger")
    second.head(link)
    assert first.get(link).location == "/room"
    refusal = second.get(link)
    assert refusal.status_code == 403
    assert "New Presenter link" in refusal.text and "restart Glassnet" in refusal.text
    assert first.get(link).location == "/room"
    assert second.get("/room").location == "/join"


def test_link_token_and_cookie_value_are_not_interchangeable(visitor, keys):
    stranger = visitor("stranger")
    stranger.set_cookie("glassnet-presenter", keys.create_link_token())
    assert stranger.get("/room").location == "/join"
    assert stranger.get(f"/presenter/{keys.presenter_secret}").status_code == 403


def test_cookie_survives_restart_and_presenter_redeems_new_link(room_app, keys, data_dir):
    cookie = keys.presenter_secret
    old_link = f"/presenter/{keys.create_link_token()}"
    room_app.extensions["glassnet"].close()
    app = create_app(data_dir, room=True)
    with closing(app.extensions["glassnet"]) as state:
        new_link = f"/presenter/{state.room.keys.create_link_token()}"
        presenter = app.test_client()
        presenter.set_cookie("glassnet-presenter", cookie)
        assert presenter.get("/room").status_code == 200
        assert presenter.get(new_link).location == "/room"
        assert [app.test_client().get(link).status_code for link in (old_link, new_link)] == [403, 403]


def test_presenter_links_work_on_full_disk(tmp_path):
    with Server(tmp_path, *ROOM_OPTIONS) as server, limit_file_size(0, server.process.pid):
        presenter = open_browser()
        assert presenter.open(server.presenter).url.endswith("/room")
        with pytest.raises(HTTPError) as caught:
            presenter.open(f"{server.url}/room/presenter-link", b"")
        with caught.value as response:
            assert b"other browsers are still signed in" in response.read()
        link = next(line.split()[1] for line in server.process.stdout if line.startswith("Presenter: "))
        assert open_browser().open(link).url.endswith("/room")


class BrokenPipe(io.StringIO):
    def write(self, text):
        raise BrokenPipeError


@pytest.mark.parametrize("path", ["/room/wipe", "/room/presenter-link"])
def test_presenter_stays_signed_in_when_stdout_is_closed(visitor, monkeypatch, path):
    presenter = visitor("presenter")
    monkeypatch.setattr(sys, "stdout", BrokenPipe())
    assert presenter.post(path, data={"confirm": "yes"}).status_code == 303
    assert presenter.get("/room").status_code == 200


def test_code_submitted_twice_before_any_response_adds_one_attendee(visitor, keys):
    phone = visitor("stranger")
    phone.get("/join")
    tokens = set()
    for _ in range(2):
        assert phone.post("/join", data={"code": keys.get_keys().join_code}).location == "/play"
        tokens.add(phone.get_cookie("glassnet-guest").value)
        phone.delete_cookie("glassnet-guest")
    assert (keys.count_guests(), len(tokens)) == (1, 1)


def test_link_opened_twice_before_any_response_adds_one_attendee(room_app, keys):
    phone = room_app.test_client(use_cookies=False)
    responses = [phone.get(f"/join/{keys.get_keys().join_key}", headers=BROWSER_HEADERS) for _ in range(2)]
    cookies = []
    for response in responses:
        cookies.append(re.match(r"[^;]+", response.headers["Set-Cookie"])[0])
        headers = BROWSER_HEADERS | {"Cookie": "; ".join(cookies)}
        assert phone.get(response.location, headers=headers).location == "/play"
    assert keys.count_guests() == 1


def test_identical_phones_behind_one_address_are_separate_attendees(visitor, keys):
    for _ in range(2):
        visitor("stranger").get(f"/join/{keys.get_keys().join_key}", headers=BROWSER_HEADERS, follow_redirects=True)
        phone = visitor("stranger")
        phone.get("/join")
        phone.post("/join", data={"code": keys.get_keys().join_code})
    assert keys.count_guests() == 4


def test_wrong_code_is_reported_by_a_get_request(visitor):
    response = visitor("stranger").post("/join", data={"code": "AEIOUA"}, follow_redirects=True)
    assert (response.request.method, "That is not the code" in response.text) == ("GET", True)
    assert 'role="alert">Something' not in visitor("stranger").get("/join?error=server_fault").text
