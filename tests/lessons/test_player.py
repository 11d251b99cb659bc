"""The player's state machine, with a real room, stub figures and no Flask app."""

import json
from contextlib import closing
from types import SimpleNamespace

import pytest

from webapp.errors import InputError
from webapp.lessons.lesson_file import read_lesson
from webapp.lessons.player import Player
from webapp.lessons.progress import SETTING_KEY, LessonProgress, load_progress, save_progress
from webapp.models.store import ModelStore
from webapp.room.room import Room
from webapp.training.live.run_store import RunStore

LESSON_TOML = """
[[step]]
sentence = "Code."
figure = "/learn"
[[step]]
sentence = "Which?"
activity = { kind = "vote", choices = ["This", "That"], answer = 2 }
figure = "/bits"
then = "That."
[[step]]
sentence = "Train."
figure = "/train"
[[step]]
sentence = "Last."
figure = "/bits"
"""


def create_stub_figure(first_line=None, press_count=0):
    return SimpleNamespace(get_first_line=lambda fields: first_line, count_presses=lambda *args: press_count)


FIGURES = {"learn": create_stub_figure(5, 2), "bits": create_stub_figure(), "train": create_stub_figure()}


def fail_to_start_run(fields):
    raise InputError("The trainer is busy.")


@pytest.fixture
def room(tmp_path):
    runs = RunStore(tmp_path)
    room = Room(tmp_path, ModelStore(tmp_path, runs.get_model_loaders), runs)
    with closing(room.database), closing(room.scoreboard):
        yield room


@pytest.fixture
def lesson(tmp_path):
    (tmp_path / "custom.toml").write_text(LESSON_TOML, "utf-8")
    return read_lesson(tmp_path / "custom.toml")


@pytest.fixture
def player(room, lesson):
    player = Player(lambda: room, FIGURES, fail_to_start_run, lesson)
    player.go_to_step(lesson, lesson.get_step(1))
    return player


def press_buttons(player, *buttons):
    """Return the snapshot after each press."""
    snapshots = []
    for button in buttons:
        player.handle_press(button)
        snapshots.append(player.get_snapshot())
    return snapshots


def test_next_and_back_move_through_lines_before_steps(player):
    snapshots = press_buttons(player, "back", "next", "back", "next", "next", "next", "back")
    positions = [(snapshot.step.number, snapshot.line) for snapshot in snapshots]
    assert positions == [(1, 5), (1, 6), (1, 5), (1, 6), (1, 7), (2, None), (1, 5)]


def test_next_continues_from_line_that_was_set(player):
    player.set_line(2)
    assert press_buttons(player, "next")[0].line == 3


def test_vote_hides_figure_until_answered(player, lesson):
    player.go_to_step(lesson, lesson.get_step(2))
    for expected in ("activity", "Which?"), ("bits", "That."):
        snapshot = player.get_snapshot()
        assert (snapshot.content_kind, snapshot.sentence) == expected
        player.handle_press("next")
    assert player.current_step.number == 3


def test_press_on_blank_screen_only_unblanks(player):
    snapshots = press_buttons(player, "blank", "next")
    assert [(snapshot.progress.is_blank, snapshot.line) for snapshot in snapshots] == [(True, 5), (False, 5)]


def test_second_failure_skips_step_and_last_step_stays(player, lesson):
    player.go_to_step(lesson, lesson.get_step(3))
    with pytest.raises(InputError, match=r"The trainer is busy\. Press Next again"):
        player.handle_press("next")
    assert [snapshot.step.number for snapshot in press_buttons(player, "next", "next")] == [4, 4]


def test_revisited_step_resumes_its_activity_unless_restarted(player, lesson):
    activity = player.get_snapshot().activity
    player.go_to_step(lesson, lesson.get_step(2))
    assert press_buttons(player, "back")[0].activity is activity
    player.go_to_step(lesson, lesson.get_step(1), restart=True)
    assert player.get_snapshot().activity is not activity


def test_new_player_resumes_stored_progress_only_if_it_has_the_lesson(player, room, lesson):
    player.handle_press("next")
    assert Player(lambda: room, FIGURES, fail_to_start_run, lesson).get_snapshot().line == 6
    assert Player(lambda: room, FIGURES, fail_to_start_run).get_snapshot() is None


def test_ended_lesson_ignores_presses(player, room):
    player.end_lesson()
    assert press_buttons(player, "next") == [None]
    assert room.activities.current.kind == "free_drawing"


def test_progress_keeps_its_stored_keys(room):
    stored = {"lesson": "school", "group": "g", "id": "s", "step": 9, "entered_at": 1.5, "activity": 3, "presses": -1}
    stored |= {"failed": True, "blank": False, "runs": {"9": 2}}
    room.database.set_setting(SETTING_KEY, json.dumps(stored))
    progress = load_progress(room.database)
    assert progress == LessonProgress("school", "g", "s", 9, 1.5, 3, -1, True, False, {9: 2})
    save_progress(room.database, progress)
    assert json.loads(room.database.get_setting("lesson_place_1")) == stored
