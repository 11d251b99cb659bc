"""The lesson player over HTTP: its pages, its access control and pairing."""

import json
import re

import pytest

from tests.support.drawings import DIGITS
from tests.support.lessons import get_start_fields
from tests.support.pages import extract_match, extract_text
from tests.support.room import Phone
from webapp import create_app
from webapp.lessons.bundled import load_bundled_lessons
from webapp.training.presets import PRESETS
from webapp.web.rate_limits import RateLimit

FIGURE_STEP = "/lessons/taster/2"
VOTE_STEP = "/lessons/taster/3"
TRAINING_STEP = "/lessons/taster/5"
CODE_STEP = "/lessons/backprop/8"


@pytest.fixture
def state(room_app):
    return room_app.extensions["glassnet"]


@pytest.fixture
def presenter(visitor):
    client = visitor("presenter")
    client.get(FIGURE_STEP)
    return client


def get_player_field(client, name="path"):
    return extract_match(f'data-{name}="(.*?)"', client.get("/player/bar"))


def scan_pairing_link(presenter, phone):
    """Create an offer and claim it with `phone`. Return its link, and the code that the phone shows."""
    link = extract_match(r'href="http://[^/]+(/pair/.*?)"', presenter.post("/pairing/offer"))
    assert phone.get(link).status_code == 200
    return link, extract_match(r'id="pair-code".*?>(\d+)', phone.post(link))


@pytest.fixture
def paired(presenter, visitor):
    phone = visitor("stranger")
    link, code = scan_pairing_link(presenter, phone)
    assert code in extract_text(presenter.get("/pairing"))
    assert "Paired" in presenter.post("/pairing/confirm", data={"code": code}).text
    assert phone.post(link).headers["HX-Redirect"] == "/notes"
    return phone


def test_each_step_links_to_the_next_and_the_last_to_none(client):
    assert extract_match('rel="next" href="(.*?)"', client.get(FIGURE_STEP)) == VOTE_STEP
    assert 'rel="next"' not in client.get("/lessons/taster/7").text
    assert {client.get(f"/lessons/{path}").status_code for path in ("taster/0", "taster/8", "other/1")} == {404}


def test_phones_follow_current_step(presenter, visitor):
    phone = visitor("guest")
    seen = extract_match('name="seen" value="(.*?)"', phone.get("/play"))
    assert phone.get("/play/poll", query_string={"seen": seen}).status_code == 204
    assert "HX-Redirect" not in phone.get("/play/poll", query_string={"seen": seen, "away": ""}).headers
    presenter.get(VOTE_STEP)
    assert "Still 7" in phone.get("/play/poll", query_string={"seen": seen}).text
    assert phone.get("/play/poll", query_string={"seen": seen, "away": ""}).headers["HX-Redirect"] == "/play"
    assert "Still 7" in visitor("guest").get("/play").text


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Purpose": "prefetch;prerender"},
        {"X-Moz": "prefetch"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Referer": "http://other.test/"},
    ],
)
def test_prefetch_and_cross_site_requests_do_not_move_lesson(presenter, headers):
    presenter.get(VOTE_STEP, headers=headers)
    assert get_player_field(presenter) == FIGURE_STEP


def test_guest_cross_origin_and_stale_requests_do_not_advance_lesson(presenter, visitor):
    assert visitor("guest").get(VOTE_STEP).status_code == visitor("guest").post("/notes/next").status_code == 403
    assert presenter.post("/notes/next", headers={"Origin": "http://other.test"}).status_code == 403
    presenter.head(VOTE_STEP)
    presenter.post("/notes/next", data={"at": "/lessons/taster/1"})
    assert presenter.get(f"{VOTE_STEP}?follow").location == f"{FIGURE_STEP}?follow"


def test_server_restart_preserves_step_line_and_pairing(presenter, paired, state, data_dir):
    submit_start_form(presenter, "backprop", "same")
    presenter.get(CODE_STEP)
    paired.post("/notes/next")
    state.close()
    app = create_app(data_dir, room=True)
    laptop = app.test_client()
    phone = app.test_client()
    assert laptop.get(f"/presenter/{app.extensions['glassnet'].room.keys.create_link_token()}").location == "/lessons"
    assert f'href="{CODE_STEP}">Resume at step 8' in laptop.get("/lessons").text
    assert "line=7" in extract_match('data-address="(.*?)"', laptop.get(CODE_STEP))
    phone.set_cookie("glassnet-paired", paired.get_cookie("glassnet-paired").value)
    assert "Why is the matrix transposed?" in phone.get("/notes").text
    app.extensions["glassnet"].close()


def test_going_back_keeps_the_votes_and_starting_over_does_not(presenter, visitor, state):
    presenter.get(VOTE_STEP)
    vote = state.room.activities.current
    visitor("guest").post(f"/play/activity/{vote.id}/vote", data={"question": 0, "choice": "B"})
    presenter.post("/notes/back")
    presenter.post("/notes/next")
    assert "1 vote" in extract_text(presenter.get(VOTE_STEP))
    submit_start_form(presenter, "taster", "same")
    assert "0 votes" in extract_text(presenter.get(VOTE_STEP))


def test_press_on_blank_screen_only_unblanks(presenter):
    presenter.post("/notes/blank")
    assert "hidden" not in extract_match('id="lesson-blank"(.*?)>', presenter.get(FIGURE_STEP))
    presenter.post("/notes/next")
    assert (
        "hidden" in extract_match('id="lesson-blank"(.*?)>', presenter.get("/player/bar"))
        and get_player_field(presenter) == FIGURE_STEP
    )


def test_busy_trainer_is_reported_and_second_press_skips_step(presenter, state):
    other = state.runs.start(PRESETS["quick"], is_paced=True, is_paused=True)
    presenter.get(TRAINING_STEP)
    assert "Press Next again" in presenter.post("/notes/next").text and get_player_field(presenter) == TRAINING_STEP
    presenter.post("/notes/next")
    assert get_player_field(presenter) == "/lessons/taster/6" and other.is_active


def test_next_restarts_stopped_run(presenter, state):
    presenter.get(TRAINING_STEP)
    presenter.post("/notes/next")
    state.runs.stop()
    presenter.post("/notes/next")
    assert get_player_field(presenter) == TRAINING_STEP and len(state.runs.all) == 2


def test_first_step_shows_join_code(presenter):
    assert 'id="join-code"' in presenter.get("/lessons/taster/1").text


def test_without_phones_the_first_step_is_the_draw_page(client):
    assert extract_match('id="verdict".*?>(.*?)<', client.get("/lessons/taster/1")) == "3"


def test_only_first_phone_claims_offer_and_only_presenter_confirms(presenter, visitor):
    student = visitor("guest")
    teacher = visitor("stranger")
    link, code = scan_pairing_link(presenter, student)
    assert "answer No" in teacher.post(link).text
    assert student.post("/pairing/confirm", data={"code": code}).status_code == 403
    presenter.post("/pairing/confirm", data={"code": "wrong"})
    assert student.get("/notes").status_code == 403
    _, code = scan_pairing_link(presenter, teacher)
    presenter.post("/pairing/confirm", data={"code": code})
    assert (teacher.get("/notes").status_code, student.get("/notes").status_code) == (200, 403)
    assert "answer No" in student.post(link).text


def test_pairing_offer_expires(presenter, visitor, monkeypatch):
    link = extract_match(r'href="http://[^/]+(/pair/.*?)"', presenter.post("/pairing/offer"))
    monkeypatch.setattr("webapp.web.access.pairing.OFFER_TIMEOUT_SECONDS", -1)
    assert "pair-code" not in visitor("stranger").post(link).text


def test_paired_phone_can_only_control_player_and_hide_drawings(room_app, presenter, paired, visitor, state):
    presenter.get("/lessons/taster/1")
    send_drawing(visitor("guest"), state)
    [drawing] = state.room.drawings.find()
    assert paired.get(extract_match('src="(.*?)"', paired.get("/notes/drawings"))).mimetype == "image/png"
    paired.post(f"/notes/drawings/{drawing.id}/hide")
    paired.post("/notes/next")
    assert (state.room.drawings.get(drawing.id).state, get_player_field(presenter)) == ("hidden", FIGURE_STEP)
    open_prefixes = ("/notes", "/pair/", "/join", "/presenter", "/removed", "/static")
    others = [rule for rule in room_app.url_map.iter_rules() if not rule.rule.startswith(open_prefixes)]
    assert {"/room/wipe", "/room/drawings.jsonl", "/pairing/confirm"} <= {rule.rule for rule in others}
    for rule in others:
        for method in rule.methods - {"OPTIONS", "HEAD"}:
            response = paired.open(rule.rule, method=method, data={"confirm": "yes"})
            assert response.status_code == 401 or response.location == "/join", rule


@pytest.mark.parametrize("action", ["/room/wipe", "/room/presenter-link"])
def test_new_presenter_secret_ends_pairing(presenter, paired, action):
    presenter.post(action, data={"confirm": "yes"})
    assert paired.get("/notes").status_code == paired.post("/notes/next").status_code == 403


def test_a_wipe_ends_the_lesson(presenter):
    presenter.post("/room/wipe", data={"confirm": "yes"})
    assert presenter.get("/player/bar").headers["HX-Redirect"] == "/lessons"
    assert "Resume" not in presenter.get("/lessons").text


def test_the_worksheet_has_its_answers_unless_they_are_turned_off(client):
    assert "About 20." in client.get("/lessons/taster/worksheet").text
    assert "About 20." not in client.get("/lessons/taster/worksheet?answers=off").text
    assert "The day before" in client.get("/lessons/taster").text


def test_later_step_stops_run_of_earlier_step(presenter, state):
    submit_start_form(presenter, "school", "same")
    presenter.get("/lessons/school/9")
    presenter.post("/notes/next")
    state.runs.trainer.pause()
    assert [presenter.post("/notes/next").status_code for _ in range(2)] == [204, 204]
    assert (get_player_field(presenter), get_player_field(presenter, "run")) == ("/lessons/school/10", "2")
    assert [run.config_record["preset"] for run in state.runs.all] == ["quick", "too-few-examples"]
    assert "It gets all 30 right" in presenter.get("/lessons/school/10").text


def test_a_result_is_not_announced_while_its_run_cannot_start(presenter, state):
    other = state.runs.start(PRESETS["quick"], is_paced=True, is_paused=True)
    submit_start_form(presenter, "school", "same")
    presenter.get("/lessons/school/10")
    assert "Press Next again" in presenter.post("/notes/next").text
    assert other.is_active and "It gets all 30 right" not in presenter.get("/lessons/school/10").text


def submit_start_form(presenter, name, choice):
    path = f"/lessons/{name}/restart"
    return presenter.post(path, data=get_start_fields(presenter.get(path).text, choice))


def send_drawing(phone, state):
    fields = {"round": state.room.activities.current.id, "key": "k", "strokes": json.dumps(DIGITS[3])}
    assert phone.post("/play/send", data=fields).status_code == 200


@pytest.fixture
def attendee(presenter, visitor, state):
    """A phone that has sent a drawing in the live lesson."""
    phone = visitor("guest")
    presenter.get("/lessons/taster/1")
    send_drawing(phone, state)
    presenter.get(FIGURE_STEP)
    return phone


def test_new_class_gets_wiped_room_and_presenter_and_paired_phone_stay(presenter, paired, attendee, state, data_dir):
    damaged_file = data_dir / "room-damaged-1.sqlite3"
    damaged_file.write_bytes(b"damaged")
    question = presenter.post("/lessons/taster/restart", follow_redirects=True)
    assert "The same class, or a new one?" in question.text and damaged_file.name in question.text
    assert (get_player_field(presenter), state.room.drawings.count()) == (FIGURE_STEP, 1)
    submit_start_form(presenter, "taster", "new")
    assert (state.room.drawings.count(), state.room.keys.count_guests(), damaged_file.exists()) == (0, 0, False)
    assert attendee.get("/play").location == "/join"
    assert get_player_field(presenter) == "/lessons/taster/1"
    paired.post("/notes/next")
    assert get_player_field(presenter) == FIGURE_STEP


def test_same_class_keeps_drawings_and_phones(presenter, attendee, state):
    submit_start_form(presenter, "school", "same")
    assert (get_player_field(presenter), state.room.drawings.count()) == ("/lessons/school/1", 1)
    assert attendee.get("/play").status_code == 200


def test_stale_form_and_stale_projector_do_not_change_next_class(presenter, attendee, visitor, state):
    fields = get_start_fields(presenter.get("/lessons/taster/restart").text, "new")
    old_version = extract_match('name="seen" value="(.*?)"', presenter.get("/player/bar"))
    presenter.post("/lessons/taster/restart", data=fields)
    send_drawing(visitor("guest"), state)
    assert "/restart" in presenter.post("/lessons/taster/restart", data=fields).location
    assert state.room.drawings.count() == 1
    for path in "/player/bar", "/player/stage":
        assert presenter.get(path, query_string={"seen": old_version}).headers["HX-Redirect"].endswith("/1?follow")


@pytest.mark.parametrize("work", ["drawing", "vote", "hands", "ended lesson"])
def test_start_asks_when_room_holds_class_work(visitor, state, work):
    presenter = visitor("presenter")
    phone = visitor("guest")
    if work == "drawing":
        send_drawing(phone, state)
    elif work == "ended lesson":
        for path in FIGURE_STEP, VOTE_STEP:
            presenter.get(path)
        presenter.post("/player/end")
    else:
        vote = state.room.activities.start("vote", {"question": "Which?", "choices": ["This", "That"]})
        if work == "vote":
            phone.post(f"/play/activity/{vote.id}/vote", data={"question": 0, "choice": "A"})
        else:
            presenter.post(f"/room/activity/{vote.id}/hands", data={"choice": "A", "hands": 9})
    activity = state.room.activities.current
    assert "The same class, or a new one?" in presenter.get("/lessons/school/1").text
    assert state.room.activities.current is activity


def test_start_does_not_ask_when_phones_have_only_joined(visitor):
    presenter = visitor("presenter")
    visitor("guest")
    presenter.get(VOTE_STEP)
    assert get_player_field(presenter) == VOTE_STEP
    presenter.post("/lessons/taster/restart")
    assert get_player_field(presenter) == "/lessons/taster/1"


def test_viewing_plans_and_other_lessons_does_not_change_room(presenter, state):
    version = state.room.get_projector_version()
    for name in "taster", "school":
        links = re.findall(rf'href="(/lessons/{name}/\d.*?)"', presenter.get(f"/lessons/{name}").text)
        assert len(links) > 5
        assert {presenter.get(link).status_code for link in links} == {200}
    assert "Starting ends it" in presenter.get("/lessons/school/4").text
    presenter.post("/lessons/school/restart")
    assert (get_player_field(presenter), state.room.get_projector_version()) == (FIGURE_STEP, version)
    presenter.post("/lessons/school/restart", data=get_start_fields(presenter.get("/lessons/school/4").text))
    assert get_player_field(presenter) == "/lessons/school/4"


def test_paired_phone_works_until_another_is_confirmed(presenter, paired, visitor):
    other = visitor("stranger")
    _, code = scan_pairing_link(presenter, other)
    assert (paired.get("/notes").status_code, other.get("/notes").status_code) == (200, 403)
    presenter.post("/pairing/confirm", data={"code": code})
    assert (paired.get("/notes").status_code, other.get("/notes").status_code) == (403, 200)


@pytest.mark.parametrize("final_state", ["finished", "failed", "paused"])
def test_next_waits_only_while_step_is_training(presenter, state, final_state):
    presenter.get(TRAINING_STEP)
    presenter.post("/notes/next")
    run = state.runs.latest
    # Stop the trainer, so that the test decides when the run's state changes.
    state.runs.stop()
    run.state = "running"
    presenter.post("/notes/next")
    bar = presenter.get("/player/bar")
    assert get_player_field(presenter) == TRAINING_STEP
    assert "Waiting for the result" in bar.text and "Waiting for the result" in presenter.get("/notes").text
    run.state = final_state
    updated = presenter.get("/player/bar", query_string={"seen": extract_match('name="seen" value="(.*?)"', bar)})
    assert updated.status_code == 200 and "Waiting" not in updated.text
    presenter.post("/notes/next")
    assert get_player_field(presenter) == "/lessons/taster/6"


def test_next_waits_for_teaching_activity(presenter, visitor, state):
    submit_start_form(presenter, "school", "same")
    step = next(
        step for step in load_bundled_lessons()["school"].steps if step.activity and "start" in step.activity.settings
    )
    path = f"/lessons/school/{step.number}"
    presenter.get(path)
    for _ in range(6):
        phone = Phone(visitor("guest"))
        for digit in state.room.activities.current.requested_classes * 2:
            phone.send_drawing(DIGITS[int(digit)], digit)
    for _ in range(2):
        if not state.runs.latest:
            presenter.post("/notes/next")
    state.runs.stop()
    state.runs.latest.state = "running"
    presenter.post("/notes/next")
    assert get_player_field(presenter) == path and "Waiting for the result" in presenter.get("/player/bar").text


@pytest.mark.parametrize("path", [FIGURE_STEP, VOTE_STEP, TRAINING_STEP])
def test_first_poll_of_step_page_reports_no_change(presenter, path):
    version = extract_match('id="scene" name="seen" value="(.*?)"', presenter.get(path))
    response = presenter.get("/player/bar", query_string={"seen": version})
    assert (response.status_code, response.headers.get("HX-Redirect")) == (204, None)


def test_paired_phone_that_joins_has_both_roles_and_no_rate_limit(paired, state):
    state.guest_requests = RateLimit(burst=1, per_second=0)
    assert paired.get(f"/join/{state.room.keys.get_keys().join_key}").location == "/play"
    assert [paired.get(path).status_code for path in ("/play", "/notes", "/notes", "/room")] == [200, 200, 200, 403]


def test_notes_poll_of_unpaired_phone_reloads_page(visitor):
    response = visitor("guest").get("/notes?seen=1", headers={"HX-Request": "true"})
    assert (response.status_code, response.headers["HX-Refresh"]) == (403, "true")
