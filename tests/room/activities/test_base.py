import pytest
from flask import template_rendered

from tests.support.drawings import DIGITS
from tests.support.room import extract_version, strip_tags
from tests.support.server import REPOSITORY_ROOT
from webapp import create_app
from webapp.errors import InputError
from webapp.room.activities.registry import ACTIVITY_CLASSES, validate_settings


@pytest.mark.parametrize("kind", ACTIVITY_CLASSES)
def test_every_kind_has_phone_projector_and_controls_templates(kind):
    directory = REPOSITORY_ROOT / "templates/activities" / kind
    assert {"phone.html", "projector.html", "controls.html"} <= {path.name for path in directory.iterdir()}


@pytest.mark.parametrize("path", ["/play/poll", "/room/live", "/player/stage", "/room/review/list"])
def test_poll_renders_nothing_until_version_changes(room_app, presenter, path):
    seen = {"seen": extract_version(presenter.client.get(path).text)}
    rendered = []
    with template_rendered.connected_to(lambda *_, **details: rendered.append(details), room_app):
        assert (presenter.client.get(path, query_string=seen).status_code, rendered) == (204, [])
    presenter.start_activity("digit_round", ask="3")
    assert presenter.client.get(path, query_string=seen).status_code == 200


def test_drawing_changes_projector_version_but_not_phone_version(presenter, join):
    watcher = join()
    sender = join()
    phone_version = extract_version(watcher.get_fragment())
    projector_version = extract_version(presenter.get_stage())
    sender.send_drawing(DIGITS[2])
    assert watcher.client.get(f"/play/poll?seen={phone_version}").status_code == 204
    assert presenter.client.get(f"/room/live?seen={projector_version}").status_code == 200


def test_restarting_current_activity_changes_nothing(presenter, phone):
    presenter.start_activity("digit_round", ask="")
    phone.send_drawing(DIGITS[0])
    before = phone.get_fragment(), presenter.get_stage()
    presenter.start_activity("digit_round", ask="")
    assert (phone.get_fragment(), presenter.get_stage()) == before


def test_round_of_all_digits_prompts_each_guest_for_remaining_digits(presenter, join):
    first = join()
    second = join()
    presenter.start_activity("digit_round")
    for digit in range(10):
        assert first.get_prompts()[0] == str(digit)
        first.send_drawing(DIGITS[digit])
    assert ("All sent" in first.get_fragment(), len(second.get_prompts())) == (True, 10)


def test_key_resumes_activity_with_phase_and_drawings_after_restart(room_app, room, presenter, phone):
    room.activities.start("digit_round", {"ask": [1], "prompt": "Draw a <tall> 1, 100%"}, key="lesson/2")
    assert "Draw a <tall> 1, 100%" in strip_tags(phone.get_fragment())
    phone.send_drawing(DIGITS[1])
    presenter.post_action("end")
    room.activities.start("digit_round", {"ask": [1], "prompt": "Draw a <tall> 1, 100%"}, key="lesson/3")
    assert presenter.get_wall_tiles() == []
    room_app.extensions["glassnet"].close()
    restarted = create_app(room.database.path.parent).extensions["glassnet"]
    resumed = restarted.room.activities.start(
        "digit_round", {"ask": ["1"], "prompt": "Draw a <tall> 1, 100%"}, "lesson/2"
    )
    assert (resumed.phase, len(resumed.build_projector_view().tiles)) == ("ended", 1)
    restarted.close()


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("dance", {}, "no activity 'dance'"),
        ("digit_round", {"digit": 7}, "no setting 'digit'"),
        ("digit_round", {"ask": 7}, "must be a list"),
        ("digit_round", {"ask": [12]}, "not '12'"),
        ("own_classes", {"classes": ["cat"]}, "from 2 to 6"),
        ("own_classes", {"classes": list("abcdefg")}, "from 2 to 6"),
        ("own_classes", {"classes": ["Cat", "dog", " cat"]}, "'cat'"),
        ("own_classes", {"classes": ["x" * 41, "dog"]}, "40"),
    ],
)
def test_invalid_settings_raise_specific_errors(kind, settings, message):
    with pytest.raises(InputError, match=message):
        validate_settings(kind, settings)


def test_action_for_stale_activity_is_ignored(presenter, phone):
    presenter.start_activity("digit_round", ask="3")
    stale_id = phone.get_activity_id()
    presenter.start_activity("digit_round", ask="8")
    presenter.post(f"activity/{stale_id}/end")
    assert phone.get_prompts() == ["8"]


def test_notification_appears_only_while_round_is_open(presenter, phone):
    def has_notification():
        return 'href="/play"' in phone.client.get("/play/poll?away").text

    assert not has_notification()
    presenter.start_activity("digit_round", ask="3")
    assert has_notification()
    presenter.post_action("end")
    assert not has_notification()


def test_guest_has_one_answer_per_question_and_none_once_removed(room, join):
    join()
    join()
    answers = room.activities.context.answers
    for guest, value, question in (1, "a", 0), (1, "b", 0), (2, [0.5], 0), (2, "c", 1):
        answers.set(7, guest, value, question)
    assert (answers.get_by_guest(7), answers.get(7, 2, 1)) == ({1: "b", 2: [0.5]}, "c")
    room.keys.remove_guest(2)
    assert answers.get_by_guest(7) == {1: "b"}
