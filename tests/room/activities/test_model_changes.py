import json
import re

import pytest

from tests.support.drawings import DIGITS
from tests.support.room import strip_tags
from webapp.models.store import load_bundled_model


@pytest.fixture(autouse=True)
def saved_model(room):
    room.models.save("mine", load_bundled_model("classic"))


def rename_model(presenter, name="mine", new_name="ours"):
    assert presenter.client.post("/models/rename", data={"model": name, "name": new_name}).status_code == 200


def get_replay_fields(presenter):
    button = re.search(r'class="restart-button"[^>]*hx-vals="([^"]*)"', presenter.client.get("/room").text)
    return json.loads(strip_tags(button[1]))


def test_fool_it_follows_a_renamed_model_and_survives_its_deletion(presenter, phone):
    presenter.start_activity("fool_it", model="mine")
    rename_model(presenter)
    assert 'href="/?model=ours&amp;sample=drawing-1"' in presenter.send_drawing(DIGITS[1], "7").text
    presenter.client.post("/models/delete", data={"model": "ours"})
    assert "“ours” has gone, so convnet answers." in strip_tags(presenter.get_stage())
    assert phone.client.post("/play/predict", data={"strokes": json.dumps(DIGITS[1])}).status_code == 200
    assert phone.send_drawing(DIGITS[1], "7").status_code == 200
    assert presenter.client.get("/room/drawings/1").status_code == 200


def test_play_again_uses_the_renamed_model_or_the_default(presenter, click_next):
    presenter.start_activity("class_vs_machine", model="mine", samples=["test-0"])
    list(iter(click_next, None))
    rename_model(presenter)
    assert get_replay_fields(presenter)["model"] == "ours"
    presenter.client.post("/models/delete", data={"model": "ours"})
    assert presenter.client.post("/room/activity", data=get_replay_fields(presenter)).status_code == 204


@pytest.mark.parametrize(
    ("kind", "key"), [("fool_it", "model"), ("class_vs_machine", "model"), ("digit_round", "models")]
)
def test_activity_resumes_by_former_or_new_name_until_the_name_is_reused(room, presenter, kind, key):
    def resume_activity(name):
        presenter.start_activity("free_drawing")
        assert presenter.start_activity(kind, key="step", **{key: name}).status_code == 204
        return room.activities.current.id

    activity_id = resume_activity("mine")
    presenter.start_activity("free_drawing")
    rename_model(presenter)
    rename_model(presenter, "ours", "theirs")
    assert resume_activity("mine") == resume_activity("theirs") == activity_id
    room.models.save("mine", load_bundled_model("mnist-only"))
    assert resume_activity("mine") != activity_id
