import re

import pytest

from tests.support.drawings import DIGITS, DOODLES
from tests.support.room import strip_tags
from tests.support.voting import post_guest_action, post_vote


@pytest.fixture(autouse=True)
def activity(presenter):
    presenter.start_activity("fool_it")


def extract_drawing_ids(presenter):
    return [int(number) for number in re.findall(r"/room/drawings/(\d+)/image", presenter.get_stage())]


def test_entries_are_hidden_until_judging(presenter, phone, click_next):
    phone.send_drawing(DIGITS[3], "3")
    phone.send_drawing(DIGITS[1], "7")
    assert "Drawings sent 2 Fooled the network 1" in strip_tags(presenter.get_stage()) and not extract_drawing_ids(
        presenter
    )
    assert click_next() == "judge"
    assert extract_drawing_ids(presenter) == [2] and "Meant ? Network ?" in strip_tags(presenter.get_stage())
    presenter.start_activity("free_drawing")
    assert not extract_drawing_ids(presenter)


def test_csv_export_excludes_adversarial_drawings(presenter, phone):
    phone.send_drawing(DIGITS[1], "7")
    assert "drawings.csv" not in presenter.client.get("/room").text
    presenter.start_activity("digit_round", ask="3")
    phone.send_drawing(DIGITS[3])
    assert [record.get("state") for record in presenter.export_drawings()] == ["fooling", None]
    labels = [line[0] for line in presenter.client.get("/room/drawings.csv").text.splitlines() if line[0].isdigit()]
    assert labels == ["3"]


def test_finalist_with_highest_human_accuracy_wins(presenter, join, click_next):
    artists = [join() for _ in range(3)]
    judges = [join() for _ in range(3)]
    for artist, (digit, label) in zip(artists, [(1, "7"), (0, "6"), (3, "8")], strict=True):
        artist.send_drawing(DIGITS[digit], label)
    votes_by_drawing = {1: "771", 2: "666", 3: ["3", "none", "8"]}
    click_next()
    for _ in artists:
        for judge, choice in zip(judges, votes_by_drawing[extract_drawing_ids(presenter)[0]], strict=True):
            post_vote(judge, choice)
        assert (click_next(), click_next()) == ("reveal", "next")
    assert click_next() is None and extract_drawing_ids(presenter) == [2, 1, 3]
    assert "people read 6" in presenter.get_stage() and "100% 67% 33%" in strip_tags(presenter.get_stage())
    assert ["Your drawing won!" in artist.get_fragment() for artist in artists] == [False, True, False]


def test_guest_cannot_vote_on_own_drawing(presenter, join, click_next):
    artist = join()
    judge = join()
    artist.send_drawing(next(iter(DOODLES.values())), "4")
    click_next()
    assert "This one is yours" in post_guest_action(artist, "vote", question="0", choice="4").text
    assert "0 votes" in presenter.get_stage()
    post_vote(judge, "none")
    click_next()
    click_next()
    assert "No winner" in presenter.get_stage()


def test_finalists_are_chosen_round_robin_after_revealed_drawings(room, presenter, join, click_next):
    early = join()
    prolific = join()
    approved = join()
    approved.send_drawing(next(iter(DOODLES.values())), "4")
    early.send_drawing(DIGITS[1], "7")
    for _ in range(6):
        prolific.send_drawing(DIGITS[1], "7")
    presenter.post("drawings/1/show")
    order = [
        extract_drawing_ids(presenter)[0] for _ in iter(click_next, None) if room.activities.current.phase == "asking"
    ]
    assert order == [1, 8, 2, 7, 6]


def test_mislabeled_digits_do_not_displace_legible_entry(presenter, join, click_next):
    # Between a 4 and a 9, so one of the two labels is misclassified.
    open_nine = [[[50, 16], [41, 21], [32, 34], [36, 48], [52, 50], [66, 40]], [[68, 16], [66, 50], [62, 85]]]
    artist = join()
    artist.send_drawing(open_nine, "4")
    artist.send_drawing(open_nine, "9")
    for _ in range(6):
        join().send_drawing(DIGITS[0], "7")
    click_next()
    assert extract_drawing_ids(presenter) in ([1], [2])


def test_hidden_finalist_is_skipped(presenter, join, click_next):
    for _ in range(3):
        join().send_drawing(DIGITS[1], "7")
    click_next()
    presenter.post("drawings/3/hide")
    presenter.post("guests/2/remove")
    assert not extract_drawing_ids(presenter)
    click_next()
    click_next()
    assert extract_drawing_ids(presenter) == [1] and "1 of 1" in presenter.get_stage()


def test_ranking_without_votes_declares_no_failure(presenter, phone, click_next):
    phone.send_drawing(DIGITS[1], "7")
    assert list(iter(click_next, None)) == ["judge", "reveal", "next"]
    assert "Which could you read best?" in presenter.get_stage()


def test_judging_is_refused_while_frozen(presenter, phone):
    phone.send_drawing(DIGITS[1], "7")
    presenter.post("freeze")
    assert presenter.post_action("judge").status_code == 400 and not extract_drawing_ids(presenter)


def test_presenter_can_play_without_phones(presenter, click_next):
    assert (click_next(), click_next()) == ("judge", None) and "Nobody fooled" in presenter.get_stage()
    presenter.post_action("reopen")
    presenter.send_drawing(DIGITS[1], "7")
    click_next()
    presenter.post_action("pick", question="0", choice="7")
    click_next()
    click_next()
    assert "The winner: people read 7" in presenter.get_stage()


def test_consecutive_guests_get_different_prompts_and_prompts_advance(join):
    phones = [join() for _ in range(10)]
    assert len({phone.get_prompts()[0] for phone in phones}) == 10
    second = phones[0].get_prompts()[1]
    phones[0].send_drawing(DIGITS[1])
    assert phones[0].get_prompts()[0] == second
