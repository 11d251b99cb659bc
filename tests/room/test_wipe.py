import pytest

from tests.support.drawings import DIGITS, transform_strokes
from tests.support.room import extract_version, strip_tags
from tests.support.server import wait_until
from webapp import create_app
from webapp.errors import StorageError
from webapp.room.database import Database


def read_all_files(directory):
    return b"".join(path.read_bytes() for path in directory.rglob("*") if path.is_file())


def start_handwriting_run(room, presenter, join):
    presenter.start_activity("digit_round", ask="7")
    for _ in range(3):
        join().send_drawing(transform_strokes(DIGITS[7], x=987654000))
    presenter.start_activity("handwriting", action="train")
    return room.runs.latest


def test_wipe_deletes_everything_except_saved_models(room, presenter, join, data_dir):
    old_phone = join()
    run = start_handwriting_run(room, presenter, join)
    room.runs.trainer.is_paced = False
    wait_until(lambda: not run.is_active)
    room.models.save("kept", run.model)
    room.models.set_shared("kept")
    seen, old_round = extract_version(presenter.get_stage()), presenter.get_activity_id()
    assert presenter.client.get("/room/drawings/1/image").headers["Cache-Control"] == "no-store"
    assert b"987654" in read_all_files(data_dir)

    assert presenter.client.post("/room/wipe").status_code == 400
    presenter.post("wipe", confirm="yes")
    assert b"987654" not in read_all_files(data_dir)
    assert [path.name for path in data_dir.rglob("*.npz")] == ["kept.npz"]
    assert (room.runs.all, room.models.list_shared()) == ([], [])
    assert old_phone.client.get("/play").location == "/join"
    assert presenter.client.get(f"/room/live?seen={seen}").headers["HX-Refresh"] == "true"
    assert presenter.send_drawing(DIGITS[7], asked="7", round=old_round).status_code == 400
    assert presenter.client.get("/room/drawings/1/image").status_code == 400
    assert "kept" not in join().client.get("/").text
    presenter.post_action("score", model="kept")
    assert "kept No score yet MNIST" in strip_tags(presenter.get_stage())


def test_wipe_stops_an_active_run(room, presenter, join, data_dir):
    run = start_handwriting_run(room, presenter, join)
    presenter.post("wipe", confirm="yes")
    assert (run.is_active, room.runs.all, list(data_dir.rglob("*.npz"))) == (False, [], [])


def test_wipe_erases_drawings_even_if_deleting_runs_fails(room, presenter, phone, monkeypatch):
    def raise_storage_error():
        raise StorageError("The run is in use.")

    phone.send_drawing(DIGITS[7])
    monkeypatch.setattr(room.runs, "delete_own_data_runs", raise_storage_error)
    response = presenter.client.post("/room/wipe", data={"confirm": "yes"})
    assert (response.status_code, "The run is in use" in response.text, room.drawings.count()) == (507, True, 0)


def test_startup_completes_an_interrupted_wipe(room_app, room, presenter, phone, data_dir, tmp_path, monkeypatch):
    def copy_directory_and_interrupt(_database):
        for path in data_dir.iterdir():
            (tmp_path / path.name).write_bytes(path.read_bytes())
        raise KeyboardInterrupt

    phone.send_drawing(transform_strokes(DIGITS[7], x=987654000))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Database, "erase", copy_directory_and_interrupt)
        room.wipe()
    create_app(tmp_path).extensions["glassnet"].close()
    assert not any(b"987654" in path.read_bytes() for path in tmp_path.iterdir() if path.is_file())


@pytest.mark.parametrize(("path", "fields"), [("wipe", {"confirm": "yes"}), ("presenter-link", {})])
def test_other_presenter_sessions_are_signed_out(presenter, visitor, path, fields):
    other = visitor("presenter")
    presenter.post(path, **fields)
    assert (presenter.client.get("/room").status_code, other.get("/room").location) == (200, "/join")
