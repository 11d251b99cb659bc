import random

import pytest

from tests.support.pages import extract_match
from tests.support.room import strip_tags
from tests.support.voting import extract_saved_choice, post_guest_action, post_vote
from webapp.datasets.mnist import load_mnist
from webapp.models.prediction import compute_verdicts, predict
from webapp.models.store import BUNDLED_MODELS, load_bundled_model
from webapp.room.activities.class_vs_machine import choose_hard_samples
from webapp.room.activity_store import ActivityStore

# A 7 and a 2, which every model classifies correctly.
EASY_SAMPLES = ["test-0", "test-1"]


@pytest.mark.parametrize("name", BUNDLED_MODELS)
def test_hard_samples_include_correct_and_incorrect_predictions(name):
    random.seed(1)
    for _ in range(5):
        samples = choose_hard_samples(load_bundled_model(name))
        correct_count = sum(
            predict(load_bundled_model(name), sample.image).best_index == sample.label for sample in samples
        )
        assert len(set(samples)) == 6 and 2 <= correct_count <= 4


def test_samples_survive_restart(room, presenter, phone):
    presenter.start_activity("class_vs_machine")
    before = phone.get_fragment()
    room.activities = ActivityStore(room.activities.context)
    assert phone.get_fragment() == before and "data:image/png" in before


def test_label_is_hidden_while_voting(presenter, phone):
    presenter.start_activity("class_vs_machine", samples=EASY_SAMPLES)
    post_vote(phone, "1")
    assert "test-0" not in phone.get_fragment() + presenter.client.get("/room").text
    assert "The class says ? Score: 0 The machine says ? Score: 0" in strip_tags(presenter.get_stage())
    assert "<rect" not in presenter.get_stage() and "right" not in presenter.get_stage() + phone.get_fragment()
    assert "correct" not in presenter.get_stage() + phone.get_fragment()


def test_room_machine_and_each_guest_get_scores(presenter, join, click_next):
    presenter.start_activity("class_vs_machine", samples=EASY_SAMPLES)
    phones = [join() for _ in range(3)]
    for choices in "771", "233":
        for phone, choice in zip(phones, choices, strict=True):
            post_vote(phone, choice)
        assert (click_next(), click_next()) == ("reveal", "next")
    assert click_next() is None
    assert "The machine wins. Meant 7 2 Class 7 ✓ 3 ✗ 1 Machine 7 ✓ 2 ✓ 2" in strip_tags(presenter.get_stage())
    for phone, score in zip(phones, (2, 1, 0), strict=True):
        assert f"You read {score} of 2 right" in phone.get_fragment()


def test_late_vote_and_double_click_do_not_affect_next_question(presenter, phone):
    presenter.start_activity("class_vs_machine", samples=EASY_SAMPLES)
    for action in "reveal", "reveal", "next", "next":
        presenter.post_action(action)
    assert extract_saved_choice(post_guest_action(phone, "vote", question="0", choice="7").text) is None
    presenter.post_action("pick", question="0", choice="7")
    assert "2 of 2" in presenter.get_stage() and "0 votes" in presenter.get_stage()


def test_tie_scores_nothing_until_presenter_picks_answer(presenter, join, click_next):
    presenter.start_activity("class_vs_machine", samples=EASY_SAMPLES)
    post_vote(join(), "7")
    post_vote(join(), "1")
    click_next()
    assert "The class says A tie Score: 0" in strip_tags(presenter.get_stage())
    presenter.post_action("pick", question="0", choice="7")
    assert "The class says 7 ✓ Score: 1" in strip_tags(presenter.get_stage())


def test_no_winner_without_room_answers(presenter, click_next):
    presenter.start_activity("class_vs_machine", samples=EASY_SAMPLES)
    assert list(iter(click_next, None)) == ["reveal", "next"] * 2
    assert "The machine read 2 of 2 right" in presenter.get_stage()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"samples": ["test-10000"]}, "test-10000"),
        ({"samples": EASY_SAMPLES * 7}, "at most 12"),
        ({"model": "gone"}, "gone"),
    ],
)
def test_invalid_settings_return_specific_errors(presenter, settings, message):
    response = presenter.start_activity("class_vs_machine", **settings)
    assert response.status_code == 400 and message in response.text


def test_machine_verdict_text_matches_draw_page(presenter, click_next):
    verdicts = compute_verdicts(load_bundled_model("classic"), load_mnist("test").images[:300])
    sample_name = f"test-{next(index for index, verdict in enumerate(verdicts) if verdict.status == 'unsure')}"
    presenter.start_activity("class_vs_machine", samples=[sample_name], model="classic")
    click_next()
    expected = extract_match(
        r'role="status"[^>]*>([^<]*)', presenter.client.get(f"/?model=classic&sample={sample_name}")
    )
    assert f"The machine says {expected} ".lower() in strip_tags(presenter.get_stage()).lower()
