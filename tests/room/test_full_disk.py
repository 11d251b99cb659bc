import os
from contextlib import closing

import pytest

from tests.support.drawings import DIGITS
from tests.support.room import Phone, Presenter, strip_tags
from tests.support.server import limit_file_size
from webapp import create_app


def copy_client(app, client, cookie_name):
    copy = app.test_client()
    copy.set_cookie(cookie_name, client.get_cookie(cookie_name).value)
    return copy


@pytest.mark.parametrize("size_limit", [0, 20_000])
def test_restart_keeps_the_room_readable_and_wipe_reachable(room_app, data_dir, presenter, phone, size_limit):
    presenter.start_activity("digit_round", ask="3")
    phone.send_drawing(DIGITS[3])
    room_app.extensions["glassnet"].close()
    with limit_file_size(size_limit, os.getpid()):
        app = create_app(data_dir, room=True)
        presenter = Presenter(copy_client(app, presenter.client, "glassnet-presenter"))
        phone = Phone(copy_client(app, phone.client, "glassnet-guest"))
        assert (presenter.get_wall_tiles(), phone.send_drawing(DIGITS[3]).status_code) == (["3 ✓"], 507)
        assert "Wipe the room" in presenter.client.get("/room").text
        presenter.post("wipe", confirm="yes")
        assert (presenter.get_wall_tiles(), list(data_dir.glob("room.*"))) == ([], [])
    with closing(app.extensions["glassnet"]):
        assert (presenter.send_drawing(DIGITS[5]).status_code, presenter.get_wall_tiles()) == (200, ["5"])


def test_lesson_in_progress_survives_a_restart(room_app, room, data_dir, presenter, phone):
    vote_url = "/lessons/taster/3"
    presenter.client.get(vote_url)
    phone.client.post(f"/play/activity/{room.activities.current.id}/vote", data={"question": 0, "choice": "B"})
    room_app.extensions["glassnet"].close()
    with limit_file_size(0, os.getpid()):
        app = create_app(data_dir, room=True)
        with closing(app.extensions["glassnet"]) as state:
            laptop = app.test_client()
            assert laptop.get(f"/presenter/{state.room.keys.create_link_token()}").location == "/lessons"
            assert f'href="{vote_url}">Resume at step 3' in laptop.get("/lessons").text
            assert "1 vote" in strip_tags(laptop.get(vote_url).text)
            phone = Phone(copy_client(app, phone.client, "glassnet-guest"))
            assert state.room.activities.current.kind == "vote"
            assert f"/play/activity/{state.room.activities.current.id}/vote" in phone.get_fragment()
            assert laptop.get("/lessons/taster/4").status_code == 200
            assert state.get_storage_warning()


def test_room_continues_once_space_is_freed(room_app, data_dir, presenter):
    presenter.send_drawing(DIGITS[3])
    room_app.extensions["glassnet"].close()
    with limit_file_size(0, os.getpid()):
        app = create_app(data_dir, room=True)
    presenter = Presenter(copy_client(app, presenter.client, "glassnet-presenter"))
    with closing(app.extensions["glassnet"]) as state:
        assert state.get_storage_warning()
        presenter.send_drawing(DIGITS[4])
        assert (presenter.get_wall_tiles(), state.get_storage_warning()) == (["4", "3"], None)
