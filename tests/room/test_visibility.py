import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest

from tests.support.drawings import DOODLES
from tests.support.server import wait_until
from webapp import create_app
from webapp.errors import StorageError
from webapp.models.store import load_bundled_model
from webapp.room.database import Database

CLASSES = ["face", "house"]
IMAGE_URL_PREFIX = "data:image"


def send_drawings(phone, rng, count):
    for _ in range(count):
        strokes = [
            (stroke + rng.normal(0, 1.5, np.shape(stroke))).round(1) for stroke in DOODLES[phone.get_prompts()[0]]
        ]
        assert phone.send_drawing([stroke.tolist() for stroke in strokes]).status_code == 200


@pytest.fixture
def phone(presenter, join):
    """A guest who has sent drawings 1 to 8, which are covered."""
    presenter.start_activity("own_classes", classes=CLASSES, key="room")
    phone = join()
    send_drawings(phone, np.random.default_rng(0), 8)
    return phone


def wait_for_run(runs):
    wait_until(lambda: not runs.active)
    assert runs.latest.state == "finished"
    return runs.latest


def train_in_room(room, presenter):
    assert presenter.post_action("train", preset="from-nothing").status_code == 204
    room.runs.trainer.is_paced = False
    return wait_for_run(room.runs)


def start_on_upload(client, content, name, **fields):
    url = client.post("/train/data", data={"file": (io.BytesIO(content), name)}).headers["HX-Redirect"]
    form = {"data": url.partition("=")[2], "preset": "from-nothing", "pace": "full", **fields}
    assert client.post("/train/start", data=form).status_code == 200
    return url


def count_images(client, path, **fields):
    response = client.get(path, query_string=fields)
    assert response.status_code == 200
    return response.text.count(IMAGE_URL_PREFIX)


def find_open_pages(presenter, guest, name):
    """Return the pages on which the model called `name` exposes its weights."""
    model = {"model": name}
    imagined = presenter.client.get("/", query_string=model | {"view": "imagine"}).text
    neuron = presenter.client.get("/", query_string=model | {"neuron": "1.0", "sample": "example"}).text
    why = presenter.client.get("/", query_string=model | {"view": "why", "sample": "example"}).text
    pages = {
        "imagine": 'id="imagine"' in imagined,
        "neuron": 'id="card"' in neuron,
        "why": 'class="attribution-map"' in why,
        "guest draw": "idea of face" in guest.client.get("/", query_string=model | {"view": "imagine"}).text,
        "guest data": f'<option value="{name}"' in guest.client.get("/data").text,
        "guest api": guest.client.post("/api/digits", query_string=model, json={"pixels": [0] * 784}).status_code
        == 200,
    }
    return {page for page, is_open in pages.items() if is_open}


ALL_PAGES = {"imagine", "neuron", "why", "guest draw", "guest data", "guest api"}


def test_model_is_shown_only_while_all_its_drawings_are(room, presenter, phone, join):
    def assert_shown(expected):
        for name in run.name, "saved":
            assert find_open_pages(presenter, guest, name) == (ALL_PAGES if expected else set())
        assert ('<img class="dark-surface weights"' in presenter.client.get("/train").text) == expected
        assert ("class-weights" in presenter.client.get("/room").text) == expected
        assert "face" in guest.client.post("/play/predict", data={"strokes": json.dumps(DOODLES["face"])}).text

    guest = join()
    run = train_in_room(room, presenter)
    room.models.save("saved", run.model)
    room.models.set_shared("saved")
    assert_shown(False)
    assert "Reveal 8 drawings" in presenter.client.get("/train").text
    presenter.post("reveal", model="saved")
    assert_shown(True)
    for withhold, undo in ("drawings/3/hide", "drawings/3/show"), ("guests/1/remove", "guests/1/restore"):
        presenter.post(withhold)
        presenter.post("reveal", model="saved")
        assert_shown(False)
        assert "Train again to leave them out" in presenter.client.get("/room").text
        presenter.post(undo)
        assert_shown(True)


def test_drawings_outside_the_training_set_do_not_withhold_a_model(room, presenter, phone):
    presenter.post_action("reveal")
    presenter.post("drawings/1/hide")
    run = train_in_room(room, presenter)
    presenter.post_action("collect")
    send_drawings(phone, np.random.default_rng(1), 2)
    assert find_open_pages(presenter, phone, run.name) == ALL_PAGES


def test_reveal_is_rejected_while_the_room_is_frozen(room, presenter, phone):
    model = replace(load_bundled_model("classic"), classes=(*CLASSES, *"23456789"), metadata={"data": "own"})
    room.models.save("saved", model)
    presenter.post("freeze")
    assert presenter.client.post("/room/reveal", data={"model": "saved"}).status_code == 400
    assert room.visibility.count_withheld(model).covered == 8
    presenter.post("unfreeze")
    presenter.post("reveal", model="saved")
    assert not room.visibility.count_withheld(model)


def test_model_without_digests_is_matched_by_its_classes(room, presenter, phone):
    model = train_in_room(room, presenter).model
    metadata = {key: value for key, value in model.metadata.items() if key != "drawings"}
    room.models.save("old", replace(model, metadata=metadata))
    room.models.set_shared("old")
    assert find_open_pages(presenter, phone, "old") == set()
    presenter.post_action("reveal")
    assert find_open_pages(presenter, phone, "old") == ALL_PAGES


@pytest.mark.parametrize("hide", [False, True])
def test_saved_model_keeps_its_visibility_after_a_wipe(room, presenter, phone, join, hide):
    presenter.post_action("reveal")
    room.models.save("saved", train_in_room(room, presenter).model)
    if hide:
        presenter.post("drawings/2/hide")
    for _ in range(2):
        presenter.post("wipe", confirm="yes")
    room.models.set_shared("saved")
    assert find_open_pages(presenter, join(), "saved") == (set() if hide else ALL_PAGES)


@pytest.mark.parametrize("wipe_first", [False, True])
@pytest.mark.parametrize("name", ["drawings.jsonl", "drawings.csv"])
def test_covered_drawings_in_an_export_are_trained_on_but_not_shown(room, presenter, phone, name, wipe_first):
    client = presenter.client
    export = client.get(f"/room/{name}").data
    if wipe_first:
        presenter.post("wipe", confirm="yes")
    start_on_upload(client, export, name, paused="yes")
    room.runs.trainer.step()
    wait_until(lambda: "Example 1" in client.get("/train/run").text)
    assert count_images(client, "/train/run") == 0
    client.post("/train/resume")
    run = wait_for_run(room.runs)
    assert len(run.dataset) == 8
    assert count_images(client, "/train/run") == count_images(client, "/data", model=run.name) == 0
    presenter.post("reveal", model=run.name)
    assert count_images(client, "/train/run") == 1 + len(run.held_out_evaluation.dataset)
    assert count_images(client, "/data", model=run.name) >= 8


def test_full_export_stays_covered_on_another_laptop(presenter, phone, tmp_path):
    other = create_app(tmp_path / "other")
    state = other.extensions["glassnet"]
    start_on_upload(other.test_client(), presenter.client.get("/room/drawings.jsonl").data, "drawings.jsonl")
    wait_for_run(state.runs)
    assert count_images(other.test_client(), "/train/run") == 0
    state.close()


def test_drawing_hidden_after_export_is_excluded_with_a_notice(room, presenter, phone):
    presenter.post_action("reveal")
    export = presenter.client.get("/room/drawings.jsonl").data
    presenter.post("drawings/1/hide")
    url = start_on_upload(presenter.client, export, "drawings.jsonl")
    run = wait_for_run(room.runs)
    assert (len(run.dataset), bool(room.visibility.count_withheld(run.model))) == (7, False)
    assert "1 drawing is left out" in presenter.client.get(url).text


def test_wipe_deletes_the_upload_and_its_runs(room, presenter, phone, data_dir):
    url = start_on_upload(presenter.client, presenter.client.get("/room/drawings.csv").data, "drawings.csv")
    wait_for_run(room.runs)
    presenter.post("wipe", confirm="yes")
    assert (room.runs.all, list(data_dir.rglob("*.npz"))) == ([], [])
    assert "Choose it again" in presenter.client.get(url).text


def test_run_of_a_room_whose_file_was_damaged_is_withheld(room_app, room, presenter, phone, data_dir):
    train_in_room(room, presenter)
    room_app.extensions["glassnet"].close()
    (data_dir / "room.sqlite3").write_bytes(b"damaged" * 100)
    restarted = create_app(data_dir)
    client = restarted.test_client()
    assert count_images(client, "/train/run") == 0
    assert re.search(r"also deletes the damaged room files.*room-damaged-.*\.sqlite3", client.get("/room").text)
    restarted.extensions["glassnet"].close()


@pytest.mark.parametrize("failing", ["database", "shared list"])
def test_train_on_a_full_disk_leaves_no_run(room, presenter, phone, monkeypatch, failing):
    def raise_storage_error(*_arguments):
        raise StorageError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(
            *(Database, "execute") if failing == "database" else (room.models, "set_shared"), raise_storage_error
        )
        assert presenter.post_action("train").status_code == 507
    assert (room.runs.all, room.runs.active, room.models.list_shared()) == ([], None, [])
    assert room.activities.current.phase == "collecting"
    train_in_room(room, presenter)
