import re
from collections import Counter

import numpy as np
import pytest

from tests.support.drawings import DIGITS, DOODLES
from tests.support.room import strip_tags
from tests.support.server import wait_until

STROKES_BY_CLASS = {"<b>face</b>": DOODLES["face"], "дом": DOODLES["house"], "=1+1": DOODLES["zigzag"]}
rng = np.random.default_rng(0)


def add_jitter(strokes):
    return [(stroke + rng.normal(0, 1.2, np.shape(stroke))).round(1).tolist() for stroke in strokes]


def send_requested_drawings(phone, count):
    for _ in range(count):
        assert phone.send_drawing(add_jitter(STROKES_BY_CLASS[phone.get_prompts()[0]])).status_code == 200


def train_and_wait(room, presenter, **fields):
    assert presenter.post_action("train", **fields).status_code == 204
    presenter.get_stage()
    wait_until(lambda: not room.runs.active)
    assert room.runs.latest.state == "finished"
    return room.runs.latest


@pytest.fixture
def own_classes(presenter):
    assert presenter.start_activity("own_classes", classes=[*STROKES_BY_CLASS, " ", ""], key="room").status_code == 204


def test_prompts_keep_classes_balanced(own_classes, presenter, join):
    phones = [join() for _ in range(6)]
    assert Counter(phone.get_prompts()[0] for phone in phones) == dict.fromkeys(STROKES_BY_CLASS, 2)
    for phone, count in zip(phones, [1, 1, 5, 2, 0, 3], strict=True):
        send_requested_drawings(phone, count)
    assert Counter(record["label"] for record in presenter.export_drawings()) == dict.fromkeys(STROKES_BY_CLASS, 4)


def test_drawings_reach_projector_only_once_revealed(own_classes, presenter, phone):
    def list_visible_ids():
        return sorted(re.findall(r"/room/drawings/(\d+)/image", presenter.client.get("/room").text))

    send_requested_drawings(phone, 2)
    presenter.post("freeze")
    presenter.post("unfreeze")
    assert list_visible_ids() == []
    presenter.post("drawings/1/hide")
    presenter.post_action("reveal")
    send_requested_drawings(phone, 1)
    assert list_visible_ids() == ["2"]
    presenter.start_activity("free_drawing")
    assert list_visible_ids() == []


def test_training_with_too_few_drawings_is_refused(own_classes, presenter, phone):
    assert "no drawings of" in presenter.post_action("train").text
    send_requested_drawings(phone, 6)
    assert "at least 3" in presenter.post_action("train").text
    assert phone.get_prompts()


def test_room_trains_both_presets_predicts_and_trains_again(own_classes, room, presenter, join):
    phones = [join() for _ in range(4)]
    for phone in phones:
        send_requested_drawings(phone, 3)
    first = train_and_wait(room, presenter, preset="from-nothing")
    assert (len(first.dataset), len(set(first.held_out_evaluation.dataset.writers))) == (12, 1)
    assert "3 of 3 right" in presenter.get_stage()
    assert "/image" not in presenter.get_stage()
    second = train_and_wait(room, presenter, preset="head-start")

    reply = phones[0].client.post("/play/predict", data={"strokes": str(DOODLES["face"])}).text
    assert (second.model.classes, "<b>face" in reply, "<b>face</b>" in strip_tags(reply)) == (
        tuple(STROKES_BY_CLASS),
        False,
        True,
    )
    assert room.models.list_shared() == [first.name, second.name]

    presenter.post_action("collect")
    for phone in phones:
        send_requested_drawings(phone, 3)
    presenter.post_action("train", preset="from-nothing")
    train_and_wait(room, presenter, preset="from-nothing")
    stage = presenter.get_stage()
    assert (len(room.runs.all), "<b>face" in stage) == (3, False)
    assert re.findall(r"<span>(\d+) drawings", stage) == ["12", "24", "12"]
    assert "tested on people it did not learn from" in stage
    assert not re.search(r"^=", presenter.client.get("/room/drawings.csv").text, re.M)


def test_next_action_reveals_then_trains_each_preset(own_classes, room, presenter, phone):
    def perform_next_actions():
        actions = []
        while action := room.activities.current.next_action:
            assert (presenter.post_action(action).status_code, len(actions) < 3) == (204, True)
            actions.append(action)
            wait_until(lambda: not room.runs.active)
        return actions

    assert perform_next_actions() == []
    send_requested_drawings(phone, 9)
    assert perform_next_actions() == ["reveal", "train", "train"]
    assert [run.config_record["preset"] for run in room.runs.all] == ["from-nothing", "head-start"]


def test_single_writer_score_has_caveat(own_classes, room, presenter):
    send_requested_drawings(presenter, 9)
    train_and_wait(room, presenter, preset="head-start")
    assert "by the same people" in presenter.get_stage()


def test_drawings_are_kept_when_class_list_changes(own_classes, room, presenter, phone):
    send_requested_drawings(phone, 3)
    presenter.start_activity("own_classes", classes=["дом", "tree"], key="room")
    assert (phone.get_prompts(), "дом 1 ? tree 0" in strip_tags(presenter.get_stage())) == (["tree", "дом"], True)


def test_fine_tuning_improves_mnist_model_on_ones_with_upstroke(room, presenter, join):
    presenter.start_activity("digit_round", ask="1", models="mnist-only")
    for phone in [join() for _ in range(12)]:
        for _ in range(2):
            phone.send_drawing([[[rng.uniform(15, 28), rng.uniform(45, 65)], [60, 10], [rng.uniform(53, 62), 90]]])
    presenter.start_activity("handwriting", start="mnist-only", ask="1")
    run = train_and_wait(room, presenter)
    before, after = map(int, re.findall(r"(\d) of 6 right", presenter.get_stage()))
    assert (before <= 3, after >= 5) == (True, True)
    assert run.model.scores["test_accuracy"] > 0.95
    assert "unfair" in presenter.start_activity("handwriting", start=run.name).text
    presenter.start_activity("digit_round", ask="1", models=run.name)
    assert "has seen some" in presenter.get_stage()


def test_lower_score_after_fine_tuning_is_reported(room, presenter, join):
    """The three guests in the training set label their 0s as 6. The second guest, who is held out, does not."""
    presenter.start_activity("digit_round")
    for label in "6066":
        phone = join()
        phone.send_drawing(add_jitter(DIGITS[0]), asked=label)
        phone.send_drawing(add_jitter(DIGITS[6 if label == "0" else 1]), asked="6" if label == "0" else "0")
    presenter.start_activity("handwriting", start="classic")
    train_and_wait(room, presenter)
    assert "Worse by 1" in presenter.get_stage()


def test_drawings_follow_class_whose_name_changes_case(room, presenter, phone):
    presenter.start_activity("own_classes", classes=["fish", "a"], key="room")
    for asked in ["fish", "a"] * 3:
        phone.send_drawing(add_jitter(DOODLES["house"]), asked=asked)
    presenter.start_activity("own_classes", classes=["Fish", "A"], key="room")
    # The letters a and A are drawn differently.
    assert (phone.get_prompts(), "Fish 3 ? ? ? A 0" in strip_tags(presenter.get_stage())) == (["A", "Fish"], True)
    for asked in ["A", "A", "A", "Fish"]:
        phone.send_drawing(add_jitter(DOODLES["face"]), asked=asked)
    presenter.post_action("reveal")
    assert presenter.get_stage().count("/image") == 7
    dataset = train_and_wait(room, presenter, preset="head-start").dataset
    assert (dataset.classes, np.bincount(dataset.labels).tolist()) == (("Fish", "A"), [4, 3])
    labels = [line.partition(",")[0] for line in presenter.client.get("/room/drawings.csv").text.splitlines()]
    assert sorted(Counter(labels).values()) == [3, 3, 4]


def test_handwriting_follows_renamed_model_and_counts_waiting_drawings(room, presenter, phone):
    room.models.save("before", room.models.get("mnist-only"))
    presenter.start_activity("handwriting", start="before", ask="7")
    for strokes in [DIGITS[7]] * 4 + [DOODLES["face"]]:
        phone.send_drawing(add_jitter(strokes))
    presenter.client.post("/models/rename", data={"model": "before", "name": "after"})
    assert "(after)" in train_and_wait(room, presenter).name
    assert "after learns our handwriting" in presenter.get_stage()
    assert "1 drawing waits for review" in presenter.get_stage()
    assert phone.send_drawing(DOODLES["face"], asked="7").status_code == 200
    # A 3 would not be in this score even if it were approved.
    phone.send_drawing(DOODLES["face"], asked="3")
    assert "2 drawings wait for review and are not in this score." in presenter.get_stage()
    for drawing_id in 5, 6:
        presenter.post(f"drawings/{drawing_id}/hide")
    assert "for review" not in presenter.get_stage()
