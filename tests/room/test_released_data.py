"""data-folder-1.zip is a data directory of the first release, stopped during a round, with its write-ahead log."""

import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.drawings import DIGITS
from tests.support.room import Phone, Presenter, strip_tags
from webapp import create_app
from webapp.models.prediction import Verdict

PRESENTER_SECRET = "bKCsNFYN29jdgmqSwN_KkIqxoUfcE1MC"
GUEST_TOKENS = (
    "RPEw4vgD0T-EElsbnQW143lhV9REcRid",
    "EVoDMw32a5Hal-v4nP8QxHMLdogd5tjL",
    "p2sQaPslSJs_18Ma5wfFrY4N2hMXN7Mw",
)


@pytest.fixture
def data_dir(tmp_path):
    with ZipFile(Path(__file__).with_name("data-folder-1.zip")) as archive:
        archive.extractall(tmp_path)
    return tmp_path


def create_client(app, name, value):
    client = app.test_client()
    client.set_cookie(f"glassnet-{name}", value)
    return client


def test_format_1_migrates_and_its_cookies_stay_valid(room_app, room):
    presenter = Presenter(create_client(room_app, "presenter", PRESENTER_SECRET))
    first, second, removed = (Phone(create_client(room_app, "guest", token)) for token in GUEST_TOKENS)
    assert [
        (int(each["writer"].rpartition("-")[2]), each["asked"], each["label"], each.get("state"))
        for each in presenter.export_drawings()
    ] == [
        (1, None, None, None),
        (1, "7", "7", None),
        (2, "7", "2", None),
        (2, "7", "7", "waiting"),
        (1, "7", "7", "hidden"),
        (3, "7", "7", "removed"),
        (1, "0", "0", None),
        (2, "0", "0", None),
        (1, "1", "1", None),
    ]
    assert [room.models.get(name).classes[9] for name in room.models.list_saved()] == ["9", "9"]
    assert (presenter.get_wall_tiles(), "Paused" in first.get_fragment()) == (["0 ✓", "0 ✓"], True)
    assert removed.client.get("/play").status_code == 403

    presenter.post("unfreeze")
    assert (first.get_prompts()[0], second.get_prompts()[0]) == ("2", "1")
    first.send_drawing(DIGITS[1], asked="1", key="k8")
    first.send_drawing(DIGITS[2])
    assert presenter.get_wall_tiles() == ["2 ✓", "1 ✓", "0 ✓", "0 ✓"]
    assert second.send_drawing(DIGITS[9], asked="", round="0").status_code == 200


@pytest.mark.parametrize(
    ("verdict_text", "digit", "verdict"),
    [
        ("7", 7, Verdict("sure", "7")),
        ("unsure: 7 or 1", None, Verdict("unsure", "7", "1")),
        ("unsure: 0 or no digit", None, Verdict("unsure", "0")),
        ("not a digit", None, Verdict("none")),
    ],
)
def test_migration_parses_verdict_text_and_replaces_an_ended_round(data_dir, verdict_text, digit, verdict):
    with closing(sqlite3.connect(data_dir / "room.sqlite3")) as old, old:
        old.execute("UPDATE drawings SET verdict = ?, digit = ? WHERE id = 1", (verdict_text, digit))
        old.execute("UPDATE rounds SET open = 0")
    app = create_app(data_dir)
    assert app.extensions["glassnet"].room.drawings.get_initial_verdict(1) == verdict
    assert "Draw any digit" in strip_tags(app.test_client().get("/room/live").text)
    app.extensions["glassnet"].close()
    assert b"not a digit" not in (data_dir / "room.sqlite3").read_bytes()
