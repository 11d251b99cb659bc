"""data-directory-2.0.0.zip was copied from a running Glassnet 2.0.0, at step 13 of the lesson `school`.

`data/` has saved and shared models, finished and failed runs, and a room with every kind of activity. `expected.json`
has the browsers' cookies, and what that version exported and predicted.
"""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.drawings import DIGITS
from tests.support.room import Phone, Presenter, strip_tags
from tests.support.voting import extract_saved_choice, post_guest_action, post_vote

ARCHIVE_PATH = Path(__file__).with_name("data-directory-2.0.0.zip")
with ZipFile(ARCHIVE_PATH) as archive:
    EXPECTED = json.loads(archive.read("expected.json"))


@pytest.fixture
def data_dir(tmp_path):
    with ZipFile(ARCHIVE_PATH) as archive:
        archive.extractall(tmp_path)
    return tmp_path / "data"


@pytest.fixture
def presenter(room_app):
    return Presenter(create_client(room_app, "presenter", EXPECTED["presenter"]))


@pytest.fixture
def phones(room_app):
    return [Phone(create_client(room_app, "guest", token)) for token in EXPECTED["guests"]]


def create_client(app, role, cookie_value):
    client = app.test_client()
    client.set_cookie(f"glassnet-{role}", cookie_value)
    return client


def open_step(presenter, step_number):
    """Move the lesson to `step_number`, and return the text of its activity."""
    assert presenter.client.get(f"/lessons/school/{step_number}").status_code == 200
    return strip_tags(presenter.get_stage())


def test_every_model_gives_the_same_outputs(presenter):
    assert len(EXPECTED["scores"]) == 8
    for name, scores in EXPECTED["scores"].items():
        response = presenter.client.post("/api/digits", query_string={"model": name}, json={"strokes": DIGITS[3]})
        assert response.json["scores"] == pytest.approx(scores, abs=1e-4), name


def test_guests_can_use_only_shared_models(phones):
    for name, status in ("small", 200), ("shapes", 400):
        assert phones[0].client.post(f"/api/digits?model={name}", json={"strokes": DIGITS[3]}).status_code == status


def test_every_run_is_listed_and_a_failed_run_keeps_its_cause(presenter):
    text = strip_tags(presenter.client.get("/train").text)
    assert [name for name in EXPECTED["runs"] if name not in text] == []
    presenter.client.post("/models/delete", data={"model": list(EXPECTED["runs"])[2:]})
    assert "The run diverged" in presenter.client.get("/train").text


def test_every_drawing_is_exported(presenter):
    for record, expected in zip(presenter.export_drawings(), EXPECTED["export"], strict=True):
        assert record["writer"].endswith(f"-{expected['writer']}")
        assert {key: record[key] for key in expected} == expected | {"writer": record["writer"]}


def test_open_vote_continues_from_guest_phones_and_the_paired_phone(room_app, presenter, phones):
    assert [extract_saved_choice(phone.get_fragment()) for phone in phones] == ["A", "C", None, None]
    post_vote(phones[2], "A")
    assert create_client(room_app, "paired", EXPECTED["paired"]).post("/notes/next").status_code == 204
    assert "A It has seen few like them 2 B It has too few neurons 0 C It was told to reject them 1" in open_step(
        presenter, 13
    )


@pytest.mark.parametrize(
    ("step_number", "expected_texts"),
    [
        (2, ["2 of 6", "Score: 0", "Score: 1"]),
        (4, ["A Still 7 6 B Something else 3 9 votes"]),
        (7, ["The room's error 0.505 4 steps", "The rule's error 0.017 Goal after 25 steps"]),
        (12, ["1→4 ✗ 1→? ✗ 1→4 ✗ 1→4 ✗", "mnist-only 0 of 4 right", "small 0 of 4 right"]),
        (16, ["1 of 3", "1 vote"]),
    ],
)
def test_each_step_resumes_its_activity(presenter, step_number, expected_texts):
    text = open_step(presenter, step_number)
    assert [expected for expected in expected_texts if expected not in text] == []


def test_phones_continue_a_game_and_a_round(presenter, phones):
    open_step(presenter, 7)
    presenter.post_action("reopen")
    post_guest_action(phones[0], "nudge", direction="up", key="first")
    assert "5 steps" in strip_tags(presenter.get_stage())
    open_step(presenter, 12)
    phones[0].send_drawing(DIGITS[1], key="after the upgrade")
    assert "mnist-only 1 of 5 right" in strip_tags(presenter.get_stage())


def test_own_classes_keep_their_drawings(presenter):
    presenter.start_activity("own_classes", classes=["Ring", "Kreuz ✕"])
    assert len(presenter.get_wall_tiles()) == 16
