import re
from http.cookiejar import CookieJar
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from tests.support.room import extract_version, strip_tags
from tests.support.server import ROOM_OPTIONS, Server
from tests.support.voting import extract_saved_choice, post_guest_action, post_vote, strip_version
from webapp.errors import InputError
from webapp.room.activities.vote import VoteSettings

SETTINGS = {"question": "Which is it?", "choices": ["A cat", "A dog", "Neither"], "answer": 2}


@pytest.fixture
def vote(room):
    return room.activities.start("vote", SETTINGS)


def extract_counts(stage):
    return [int(count) for count in re.findall(r"<strong>(\d+)</strong>", stage)]


def test_tally_is_revealed_before_answer(vote, presenter, join, click_next):
    phones = [join() for _ in range(3)]
    for phone, choice in zip(phones, "AAB", strict=True):
        assert extract_saved_choice(post_vote(phone, choice).text) == choice
    assert "3 votes" in strip_tags(presenter.get_stage()) and not extract_counts(presenter.get_stage())
    assert click_next() == "reveal"
    assert extract_counts(presenter.get_stage()) == [2, 1, 0] and "Right answer" not in presenter.get_stage()
    assert (click_next(), click_next()) == ("answer", None)
    assert "A dog ✓ Right answer" in strip_tags(presenter.get_stage())
    assert "The right answer: B A dog" in strip_tags(phones[0].get_fragment())
    assert "You were right!" in phones[2].get_fragment()


def test_pages_do_not_depend_on_tally_or_answer_before_their_phase(room, presenter, join, click_next):
    watcher = join()
    voter = join()

    def render_pages(answer, choice):
        activity = room.activities.start("vote", SETTINGS | {"answer": answer})
        post_vote(watcher, "A")
        post_vote(voter, choice)
        seen = [watcher.get_fragment(), presenter.get_stage()]
        click_next()
        seen += [watcher.get_fragment(), presenter.get_stage()]
        return [re.sub(rf"\b{activity.id}\b", "", strip_version(page)) for page in seen]

    # With such large ids, no other number in a page is taken for one.
    room.database.execute("UPDATE sqlite_sequence SET seq = 1000 WHERE name = 'activities'")
    first = render_pages(1, "B")
    other_answer = render_pages(2, "B")
    other_tally = render_pages(1, "C")
    assert first == other_answer
    assert first[:3] == other_tally[:3] and first[3] != other_tally[3]


def test_vote_counts_once_and_can_change_until_closed(vote, presenter, phone, click_next):
    for choice in "AACC":
        post_vote(phone, choice)
    click_next()
    late = post_guest_action(phone, "vote", choice="B", question="0")
    assert extract_counts(presenter.get_stage()) == [0, 0, 1] and "Your vote: C Neither" in strip_tags(late.text)


def test_vote_does_not_change_phone_version(vote, join):
    watcher = join()
    voter = join()
    seen = extract_version(watcher.get_fragment())
    post_vote(voter, "A")
    assert watcher.client.get("/play/poll", query_string={"seen": seen}).status_code == 204


def test_removed_guest_counts_only_once_restored(vote, presenter, join, click_next):
    post_vote(join(), "A")
    post_vote(join(), "B")
    click_next()
    presenter.post("guests/1/remove")
    assert extract_counts(presenter.get_stage()) == [0, 1, 0]
    presenter.post("guests/1/restore")
    assert extract_counts(presenter.get_stage()) == [1, 1, 0]


def test_wipe_erases_votes(vote, room, phone, data_dir):
    post_vote(phone, "A")
    room.wipe()
    assert not room.database.fetch_rows("SELECT * FROM answers")
    assert not any(b"Which is it?" in file.read_bytes() for file in data_dir.rglob("*") if file.is_file())


def test_confirmed_vote_survives_server_kill(data_dir):
    def create_client():
        opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
        return lambda url, **form: opener.open(url, urlencode(form, True).encode() or None, 30).read().decode()

    presenter = create_client()
    phone = create_client()
    with Server(data_dir, *ROOM_OPTIONS) as server:
        presenter(server.presenter)
        phone(server.join)
        presenter(f"{server.url}/room/activity", kind="vote", question="Tea?", choices=["Yes", "No"])
        path = re.search(r'hx-post="([^"]*/vote)"', phone(f"{server.url}/play"))[1]
        assert extract_saved_choice(phone(server.url + path, question=0, choice="B")) == "B"
        server.process.kill()
    with Server(data_dir, *ROOM_OPTIONS) as server:
        assert extract_saved_choice(phone(f"{server.url}/play")) == "B"
        assert "1 vote" in strip_tags(presenter(f"{server.url}/room/live"))


def test_hand_counts_are_added_to_votes(vote, presenter, phone, click_next):
    post_vote(phone, "A")
    for choice, hands in ("A", "1"), ("A", "12"), ("C", "5"), ("B", "3"), ("B", ""):
        presenter.post_action("hands", choice=choice, hands=hands)
    assert "whole number" in presenter.post_action("hands", choice="A", hands="-1").text
    click_next()
    assert extract_counts(presenter.get_stage()) == [13, 0, 5]


def test_next_action_skips_tally_without_votes(vote, presenter, click_next):
    assert 'name="hands"' in presenter.get_stage()
    assert (click_next(), click_next()) == ("answer", None)


def test_custom_question_is_escaped_and_answer_can_be_marked(presenter, phone):
    presenter.start_activity("vote", question="<b>50%</b> of it?", choices=["<i>", "", "%(no)s"])
    assert (
        "&lt;b&gt;50%&lt;/b&gt;" in phone.get_fragment() and "<i>" not in phone.get_fragment() + presenter.get_stage()
    )
    assert post_vote(phone, "C").status_code == 400
    presenter.post_action("mark", choice="B")
    assert "%(no)s ✓ Right answer" in strip_tags(presenter.get_stage())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"question": " "}, "needs a question"),
        ({"question": "x" * 201}, "at most 200"),
        ({"choices": ["One"]}, "from 2 to 6"),
        ({"choices": list("1234567")}, "from 2 to 6"),
        ({"choices": ["One", ""]}, "Choice 2"),
        ({"choices": [7, "7"]}, "'7' is there twice"),
        ({"answer": 4}, "from 1 to 3"),
    ],
)
def test_invalid_settings_raise_specific_errors(change, message):
    with pytest.raises(InputError, match=message):
        VoteSettings.parse(SETTINGS | change)
