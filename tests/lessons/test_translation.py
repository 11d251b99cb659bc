"""Bundled texts are translated, and custom texts are shown verbatim."""

import pytest

from tests.support.pages import extract_text
from webapp.web.app import build_app
from webapp.web.server_options import ServerOptions

CUSTOM_LESSON = """title = "Draw"
[[step]]
sentence = "Language"
say = "Models"
activity = { kind = "vote", choices = ["Still 7", "Right answer", "Wipe the room"] }
[[step]]
sentence = "Now you."
activity = { kind = "digit_round", ask = [4], prompt = "Wipe the room" }
"""


@pytest.fixture
def serve_in_german(tmp_path, data_dir):
    apps = []

    def serve(content):
        (tmp_path / "own.toml").write_text(content, "utf-8")
        apps.append(build_app(ServerOptions(data_dir=data_dir, lesson=tmp_path / "own.toml")))
        client = apps[-1].test_client()
        client.get("/glossary?lang=de")
        return client

    yield serve
    for app in apps:
        app.extensions["glassnet"].close()


def test_custom_lesson_is_not_translated(serve_in_german):
    client = serve_in_german(CUSTOM_LESSON)
    for path in "/lessons/own/1", "/lessons/own/1?preview", "/play":
        page = client.get(path).text
        assert all(f">{text}<" in page for text in ("Language", "Still 7", "Right answer", "Wipe the room")), path
    assert ">Models<" in client.get("/notes").text
    assert ">Draw<" in client.get("/lessons/own").text
    for path in "/lessons/own/2", "/play":
        assert "Wipe the room" in extract_text(client.get(path)), path


def test_vote_typed_on_room_page_is_not_translated(client):
    client.post("/room/activity", data={"kind": "vote", "question": "Models", "choices": ["Back", "Still 7"]})
    for path in "/room?lang=de", "/play":
        page = client.get(path).text
        assert all(f">{text}<" in page for text in ("Models", "Back", "Still 7")), path


def test_edited_copy_keeps_translations_except_in_edited_vote(client, serve_in_german):
    with client.get("/lessons/taster/file") as download:
        original = download.text
    assert "Still 7" not in client.get("/lessons/taster/3?lang=de").text
    edited = serve_in_german(original.replace('"Something else"', '"A 2"'))
    assert "It never sees your ink" not in edited.get("/lessons/own/2", follow_redirects=True).text
    page = edited.get("/lessons/own/3?preview").text
    assert all(text in page for text in ("What will it answer", ">Still 7<", ">A 2<"))
