import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.drawings import DIGITS, DOODLES
from tests.support.room import extract_tiles, strip_tags
from webapp.datasets.files.reading import read_dataset
from webapp.models.store import load_bundled_model
from webapp.room import drawings


def test_send_is_idempotent(presenter, join):
    first, second = join(), join()
    replies = [phone.send_drawing(DIGITS[3], key="same") for phone in (first, first, second)]
    assert (replies[0].text == replies[1].text, presenter.get_wall_tiles()) == (True, ["3", "3"])


def test_late_drawing_keeps_its_prompt_and_activity(presenter, phone):
    presenter.start_activity("digit_round", ask="3")
    old = phone.get_activity_id()
    presenter.post_action("end")
    presenter.start_activity("digit_round", ask="8")
    assert phone.send_drawing(DIGITS[3], asked="3", round=old).status_code == 200
    assert (presenter.get_wall_tiles(), presenter.export_drawings()[0]["label"]) == ([], "3")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"round": "999"}, "does not exist"),
        ({"round": ""}, "whole number"),
        ({"asked": "4"}, "did not ask for '4'"),
        ({"key": ""}, "needs a key"),
        ({"strokes": []}, "Draw something first"),
        ({"strokes": [[[100, 200]] * 4000]}, "too much ink"),
    ],
)
def test_invalid_send_is_rejected_with_its_cause(room, presenter, phone, changes, cause):
    presenter.start_activity("digit_round", ask="3")
    reply = phone.send_drawing(**{"strokes": DIGITS[3]} | changes)
    assert (reply.status_code, cause in strip_tags(reply.text), room.drawings.count()) == (400, True, 0)


def test_fuzzed_sends_are_stored_or_rejected_and_pages_still_render(presenter):
    points = st.lists(st.lists(st.lists(st.integers(-5, 1005), min_size=2, max_size=2), max_size=5), max_size=3)

    @given(points | st.text(max_size=5), st.sampled_from(["", "3"]) | st.text(max_size=2), st.text(max_size=70))
    def check_send(strokes, asked, key):
        assert presenter.send_drawing(strokes, asked, key=key).status_code in (200, 400)

    presenter.start_activity("digit_round", ask="3")
    check_send()
    for drawing_id in range(1, len(presenter.export_drawings()) + 1):
        assert presenter.client.get(f"/room/drawings/{drawing_id}/image").status_code == 200
    assert presenter.client.get("/room").status_code == 200


def test_drawing_limits_apply_per_guest_and_per_room(presenter, join, monkeypatch):
    monkeypatch.setattr(drawings, "MAX_DRAWINGS_PER_GUEST", 1)
    monkeypatch.setattr(drawings, "MAX_DRAWINGS", 3)
    phone = join()
    assert [phone.send_drawing(DIGITS[1], key=key).status_code for key in "aba"] == [200, 400, 200]
    assert [presenter.send_drawing(DIGITS[1]).status_code for _ in range(3)] == [200, 200, 400]


def test_scored_round_returns_verdict_only_after_send(presenter, phone):
    form = {"strokes": json.dumps(DIGITS[4])}
    assert re.search(r'role="status"[^>]*>4<', phone.client.post("/play/predict", data=form).text)
    presenter.start_activity("digit_round", ask="4")
    assert phone.client.post("/play/predict", data=form).status_code == 204
    assert re.search(r'role="status"[^>]*>4<', phone.send_drawing(DIGITS[4]).text)


@pytest.mark.parametrize("model", ["convnet", "classic", "mnist-only"])
def test_tile_marks_match_the_score(presenter, phone, model):
    presenter.start_activity("digit_round", ask="7", models=model)
    all_strokes = [DIGITS[7], DIGITS[1], DIGITS[7], *DOODLES.values()]
    for number, strokes in enumerate(all_strokes, 1):
        phone.send_drawing(strokes)
        presenter.post(f"drawings/{number}/show")
    marks = [tile[-1] for tile in presenter.get_wall_tiles()]
    correct_count = marks.count("✓")
    assert marks == ["✗"] * (len(all_strokes) - correct_count) + ["✓"] * correct_count
    assert f"{model} {correct_count} of {len(all_strokes)} right" in strip_tags(presenter.get_stage())


def test_score_reflects_relabeling_hiding_and_guest_removal(presenter, join):
    def get_score():
        return re.search(r"convnet (\d+ of \d+|No score)", strip_tags(presenter.get_stage()))[1]

    first, second = join(), join()
    presenter.start_activity("digit_round", ask="3")
    first.send_drawing(DIGITS[3])
    first.send_drawing(DIGITS[3])
    second.send_drawing(DIGITS[4])
    second.send_drawing(DOODLES["face"])
    assert (get_score(), presenter.get_wall_tiles()) == ("2 of 4", ["3→4 ✗", "3 ✓", "3 ✓"])
    presenter.post("drawings/3/label", label="4")
    presenter.post("drawings/1/hide")
    assert get_score() == "2 of 3"
    presenter.post("guests/1/remove")
    assert get_score() == "1 of 2"
    presenter.post("guests/1/restore")
    assert get_score() == "2 of 3"
    presenter.post("drawings/4/hide")
    assert get_score() == "2 of 2"


def test_presenter_can_score_any_saved_model(room, presenter):
    def list_scored_models():
        return re.findall(r"<h3[^>]*>(.*?)</h3>", presenter.get_stage())

    for name in "abcde":
        room.models.save(name, load_bundled_model("classic"))
    assert list_scored_models() == ["convnet", "classic"]
    assert presenter.client.get("/room/models/scored").text.count('role="switch"') == len(room.models.list_names())
    presenter.post_action("mark-with", model="a")
    presenter.post_action("unscore", model="classic")
    presenter.start_activity("digit_round", ask="2")
    assert list_scored_models() == ["a", "convnet"]
    room.models.delete("a")
    assert list_scored_models() == ["convnet"]


def test_freeze_pauses_phones_and_only_hiding_changes_the_projector(presenter, phone):
    presenter.start_activity("digit_round", ask="1")
    first_round = phone.get_activity_id()
    phone.send_drawing(DOODLES["face"])
    phone.send_drawing(DIGITS[1])
    phone.send_drawing(DIGITS[1])
    presenter.post("freeze")
    assert phone.get_prompts() == []
    phone.send_drawing(DIGITS[7], asked="1")
    presenter.post("drawings/1/show")
    presenter.post_action("end")
    presenter.start_activity("digit_round", ask="2")
    presenter.post("freeze")
    assert (presenter.get_wall_tiles(), "2 of 3 right" in presenter.get_stage(), phone.get_prompts()) == (
        ["1 ✓", "1 ✓"],
        True,
        [],
    )
    presenter.post("drawings/2/hide")
    assert presenter.get_wall_tiles() == ["1 ✓"]
    presenter.post("unfreeze")
    assert (presenter.get_wall_tiles(), phone.get_prompts(), phone.get_activity_id() != first_round) == (
        [],
        ["2"],
        True,
    )
    presenter.start_activity("free_drawing")
    assert len(presenter.get_wall_tiles()) == 3


def test_review_paginates_all_drawings_with_mistakes_first(presenter):
    presenter.start_activity("digit_round", ask="1")
    for digit in [0] + [1] * 130:
        presenter.send_drawing(DIGITS[digit])
    pages = [extract_tiles(presenter.client.get(f"/room/review?show=shown&page={page}").text) for page in (1, 2)]
    assert (pages[0][0], presenter.get_wall_tiles()[0], sum(map(len, pages))) == ("1→0 ✗", "1→0 ✗", 131)
    assert "Asked for: 1" in presenter.client.get("/room/drawings/1").text


def test_jsonl_export_has_all_drawings_and_loads_like_the_csv(presenter, join, tmp_path):
    assert "/room/drawings.csv" not in presenter.client.get("/room").text
    first, second = join(), join()
    first.send_drawing(DIGITS[5])
    presenter.start_activity("digit_round")
    first.send_drawing(DIGITS[0])
    first.send_drawing(DIGITS[1])
    second.send_drawing(DOODLES["face"])
    second.send_drawing(DIGITS[1])
    presenter.post("drawings/3/hide")
    records = presenter.export_drawings()
    assert records[0]["strokes"] == DIGITS[5]
    assert [(each["label"], int(each["writer"].rpartition("-")[2]), each.get("state")) for each in records] == [
        (None, 1, None),
        ("0", 1, None),
        ("1", 1, "hidden"),
        ("0", 2, "waiting"),
        ("1", 2, None),
    ]
    datasets = []
    for name in "drawings.jsonl", "drawings.csv":
        (tmp_path / name).write_bytes(presenter.client.get(f"/room/{name}").data)
        datasets.append(read_dataset(tmp_path / name))
    assert datasets[0].labels.tolist() == datasets[1].labels.tolist() == [0, 1]
    assert (datasets[0].images == datasets[1].images).all()


@pytest.mark.parametrize("chosen_by", ["switch", "earlier round", "setting"])
def test_score_tracks_a_renamed_model_and_reports_its_deletion(room, presenter, chosen_by):
    room.models.save("mine", load_bundled_model("mnist-only"))
    if chosen_by != "setting":
        presenter.post_action("mark-with", model="mine")
    if chosen_by != "switch":
        presenter.start_activity("digit_round", ask="2", **({"models": "mine"} if chosen_by == "setting" else {}))
    presenter.client.post("/models/rename", data={"model": "mine", "name": " ours "})
    assert re.findall(r"<h3[^>]*>(.*?)</h3>", presenter.get_stage())[0] == "ours"
    assert "has gone" not in presenter.get_stage()
    presenter.client.post("/models/delete", data={"model": "ours"})
    assert "“ours” has gone, so convnet answers." in strip_tags(presenter.get_stage())
    presenter.start_activity("digit_round", ask="3")
    assert "has gone" not in presenter.get_stage()


def test_phone_links_only_to_models_that_it_may_use(room, presenter, phone):
    room.models.save("mine", load_bundled_model("classic"))
    presenter.post_action("mark-with", model="mine")
    assert "Look inside" in presenter.send_drawing(DIGITS[3]).text
    assert "Look inside" not in phone.send_drawing(DIGITS[3]).text
    room.models.set_shared("mine")
    assert 'href="/?model=mine"' in phone.send_drawing(DIGITS[3]).text
