import re
import threading
from collections import Counter
from contextlib import closing, contextmanager

import numpy as np
import pytest

from tests.support.drawings import DIGITS, DOODLES
from tests.support.room import Presenter, strip_tags
from tests.support.server import wait_until
from webapp import create_app
from webapp.models.store import load_bundled_model
from webapp.preprocessing.pipeline import preprocess_strokes
from webapp.preprocessing.strokes import parse_strokes
from webapp.room import scoreboard
from webapp.room.verdict_store import VERDICT_RULES_VERSION


def get_scores(presenter):
    return re.findall(r"(\S+) (\S+) (\d+ of \d+) right", strip_tags(presenter.get_stage()))


@contextmanager
def start_app(data_dir):
    app = create_app(data_dir)
    with closing(app.extensions["glassnet"]) as state:
        yield state.room, Presenter(app.test_client())


@pytest.fixture
def predicted_counts(monkeypatch):
    """The number of images in each of the scoreboard's calls to a model."""
    counts = []
    compute_verdicts = scoreboard.compute_verdicts

    def record_call(model, images):
        counts.append(len(images))
        return compute_verdicts(model, images)

    monkeypatch.setattr(scoreboard, "compute_verdicts", record_call)
    return counts


def test_waiting_drawings_are_misses_until_reviewed(presenter, phone):
    presenter.start_activity("digit_round", ask="7", models="convnet")
    for strokes in DIGITS[7], DOODLES["face"], DOODLES["house"], DOODLES["zigzag"]:
        phone.send_drawing(strokes)
    assert (get_scores(presenter), presenter.get_wall_tiles()) == ([("25%", "convnet", "1 of 4")], ["7 ✓"])
    assert "3 drawings wait for review" in presenter.get_stage()
    presenter.post("drawings/2/hide")
    presenter.post("drawings/3/show")
    assert (get_scores(presenter), presenter.get_wall_tiles()) == ([("33%", "convnet", "1 of 3")], ["7→? ✗", "7 ✓"])
    assert "1 drawing waits for review" in presenter.get_stage()

    presenter.start_activity("digit_round", ask="2", models="convnet")
    phone.send_drawing(DIGITS[2])
    assert "1 of 1 right All rounds: 50%" in strip_tags(presenter.get_stage())
    assert "In all rounds, 1 unreviewed drawing counts as a miss" in presenter.get_stage()


def test_unlabeled_waiting_drawing_is_not_scored(presenter, phone):
    phone.send_drawing(DOODLES["face"])
    assert (get_scores(presenter), "for review" in presenter.get_stage()) == ([], False)


@pytest.mark.parametrize("is_next_round_started", [False, True])
def test_frozen_score_ignores_models_labels_approval_and_restored_guests(presenter, join, is_next_round_started):
    first, second = join(), join()
    presenter.start_activity("digit_round", ask="7")
    first.send_drawing(DIGITS[7])
    first.send_drawing(DIGITS[1])
    first.send_drawing(DOODLES["house"])
    second.send_drawing(DIGITS[7])
    presenter.post("guests/2/remove")
    presenter.post("freeze")
    before = get_scores(presenter), presenter.get_wall_tiles()
    if is_next_round_started:
        presenter.start_activity("free_drawing")
    presenter.post_action("mark-with", model="mnist-only")
    presenter.post_action("unscore", model="classic")
    presenter.post("drawings/2/label", label="1")
    presenter.post("drawings/3/show")
    presenter.post("guests/2/restore")
    assert (get_scores(presenter), presenter.get_wall_tiles()) == before
    presenter.post("unfreeze")
    assert [name for _, name, _ in get_scores(presenter)] == ["mnist-only", "convnet"]
    assert get_scores(presenter)[1] == ("75%", "convnet", "3 of 4")


def test_restart_reuses_verdicts_by_model_content(data_dir, predicted_counts):
    drawing_count = scoreboard.BATCH_SIZE
    with start_app(data_dir) as (room, presenter):
        room.models.save("mine", load_bundled_model("classic"))
        presenter.start_activity("digit_round", ask="1", models="mine")
        for index in range(drawing_count):
            presenter.send_drawing(DIGITS[0 if index < 5 else 1])
    expected = [("90%", "mine", "45 of 50")]
    predicted_counts.clear()
    with start_app(data_dir) as (room, presenter):
        assert (get_scores(presenter), predicted_counts) == (expected, [])
        room.models.delete("mine")
        room.models.save("mine", load_bundled_model("mnist-only"))
    with start_app(data_dir) as (room, presenter):
        assert (get_scores(presenter), predicted_counts) == (expected, [drawing_count])


def test_verdict_rules_have_not_changed_without_a_new_version():
    """If the counts change, increment VERDICT_RULES_VERSION, so that stored verdicts are computed again."""
    rng = np.random.default_rng(0)
    images = np.tile(preprocess_strokes(parse_strokes(DIGITS[1])), (300, 1))
    counts = Counter()
    for model in map(load_bundled_model, ["classic", "convnet"]):
        outputs = rng.random((len(images), len(model.classes) + model.has_none_output)) ** 20
        counts.update(each.reason or each.status for each in scoreboard.compute_verdicts(model, images, outputs))
    assert (VERDICT_RULES_VERSION, counts) == (1, {"sure": 209, "unsure": 274, "silent": 96, "none_output": 21})


def test_backlog_is_scored_in_background_and_no_partial_score_is_shown(data_dir, monkeypatch):
    with start_app(data_dir) as (room, presenter):
        presenter.start_activity("digit_round", ask="1", models="classic")
        for digit in 1, 1, 1, 0:
            presenter.send_drawing(DIGITS[digit])
        # Format 3 had neither table.
        room.database.execute("DROP TABLE verdicts")
        room.database.execute("DROP TABLE moves")
        room.database.execute("PRAGMA user_version = 3")
    monkeypatch.setattr(scoreboard, "MAX_INLINE_COUNT", 1)
    monkeypatch.setattr(scoreboard, "BATCH_SIZE", 2)
    second_batch_allowed = threading.Event()
    compute_verdicts = scoreboard.compute_verdicts
    batches = []

    def block_second_batch(model, images):
        batches.append(images)
        assert len(batches) == 1 or second_batch_allowed.wait(60)
        return compute_verdicts(model, images)

    monkeypatch.setattr(scoreboard, "compute_verdicts", block_second_batch)
    with start_app(data_dir) as (room, presenter):
        wait_until(lambda: "… classic Scoring: 2 to go" in strip_tags(presenter.get_stage()))
        assert (get_scores(presenter), len(presenter.get_wall_tiles())) == ([], 4)
        second_batch_allowed.set()
        assert wait_until(lambda: get_scores(presenter)) == [("75%", "classic", "3 of 4")]
