import io
import re
from dataclasses import replace

import numpy as np
import pytest

from tests.support.weights import measure_accuracy, to_npy, to_npz, to_text, train_weights
from webapp import create_app
from webapp.models import model_file
from webapp.models.store import load_bundled_model


def test_save_rename_download_upload_and_delete_model(client, data_dir):
    client.post("/models/save", data={"model": "classic", "name": "Zoë's (best)"})
    client.post("/models/rename", data={"model": "Zoë's (best)", "name": "第二"})
    download = client.get("/models/download?model=第二")
    assert download.data[:2] == b"PK" and download.headers["Content-Disposition"].isascii()
    client.post("/models/load", data={"file": (io.BytesIO(download.data), "../<b>classic.npz")})
    client.post("/models/delete", data={"model": "第二"})
    assert [path.name for path in (data_dir / "models").iterdir()] == ["bclassic.npz"]
    assert model_file.load_model(data_dir / "models/bclassic.npz").scores == load_bundled_model("classic").scores
    assert "ships with Glassnet" in client.post("/models/delete", data={"model": "classic"}).text


def test_damaged_model_file_does_not_break_pages(data_dir):
    (data_dir / "models").mkdir(parents=True)
    (data_dir / "models/broken.npz").write_bytes(b"junk")
    client = create_app(data_dir).test_client()
    assert [client.get(path).status_code for path in ("/", "/room")] == [200, 200]
    assert "damaged" in client.post("/api/digits?model=broken", json={"strokes": []}).json["error"]
    assert "broken.npz: The file is damaged" in client.get("/train").text


def test_unusable_data_directory_disables_only_saving(tmp_path):
    (tmp_path / "file").touch()
    client = create_app(tmp_path / "file/data").test_client()
    assert {client.get(path).status_code for path in ("/", "/bits", "/data", "/train")} == {200}
    assert "cannot be saved" in client.post("/models/save", data={"model": "classic", "name": "x"}).text
    assert "--data-dir" in client.get("/room").text


def upload_files(client, files):
    return client.post("/models/load", data={"file": [(io.BytesIO(data), name) for name, data in files.items()]})


def test_uploaded_files_with_biases_are_scored_shown_and_round_trip(client):
    weights = train_weights(with_bias=True)
    expected_score = f"{measure_accuracy(weights):.2%} on MNIST"
    response = upload_files(client, {f"mine_{name}.npy": to_npy(array) for name, array in weights.items()})
    assert f"Loaded as mine. It scores {expected_score}" in response.text
    assert expected_score in client.get("/train").text
    for view in "network", "way-in", "why", "imagine":
        assert client.get(f"/?model=mine&sample=test-0&view={view}").status_code == 200
    assert client.get("/data?model=mine&view=mistakes").status_code == 200
    download = client.get("/models/download?model=mine").data
    assert f"Loaded as copy. It scores {expected_score}" in upload_files(client, {"copy.npz": download}).text


def test_upload_accepts_1000_hidden_neurons_as_text(client):
    rng = np.random.default_rng(0)
    files = {"who.csv": to_text(rng.normal(size=(10, 1000))), "wih.csv": to_text(rng.normal(size=(1000, 784)))}
    assert "Loaded as imported." in upload_files(client, files).text


def test_cause_of_low_score_stays_in_list_after_restart(client, data_dir):
    upload_files(client, {"mine.npz": to_npz(**train_weights(activation="relu"))})
    assert "trained with the ReLU activation" in create_app(data_dir).test_client().get("/train").text


def test_unused_array_is_reported_on_upload_and_for_copied_file(client, data_dir):
    data = to_npz(**train_weights(), **{"<i>rate": 0.1})
    assert "&lt;i&gt;rate" in upload_files(client, {"mine.npz": data}).text
    (data_dir / "models/copied.npz").write_bytes(data)
    assert "&lt;i&gt;rate" in client.get("/train").text


def test_measured_score_replaces_recorded_score(client, data_dir):
    data = model_file.to_bytes(replace(load_bundled_model("classic"), scores={"test_accuracy": 0.9999}))
    upload_files(client, {"uploaded.npz": data})
    assert model_file.load_model(data_dir / "models/uploaded.npz").scores["test_accuracy"] < 0.99
    (data_dir / "models/copied.npz").write_bytes(data)
    scores = re.findall(r"([\d.]+)% on MNIST", client.get("/models").text)
    assert scores[-2:] == [scores[1]] * 2


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"wih.npy": to_npy(np.ones((5, 784)))}, "Choose both files together"),
        ({"net.json": b"{}"}, "not a format that Glassnet reads"),
        (
            {name: model_file.to_bytes(load_bundled_model("classic")) for name in ("a.npz", "b.npz")},
            "one network at a time",
        ),
    ],
)
def test_rejected_upload_saves_nothing(client, data_dir, files, message):
    response = upload_files(client, files)
    assert (response.status_code, message in response.text) == (400, True)
    assert not list(data_dir.rglob("*.npz"))


def test_shared_list_from_later_version_is_rejected_and_untouched(data_dir):
    model_file.save_model(load_bundled_model("classic"), data_dir / "models/mine.npz")
    content = '{"version": 2, "models": ["mine"]}'
    (data_dir / "shared.json").write_text(content)
    app = create_app(data_dir)
    client = app.test_client()
    state = app.extensions["glassnet"]
    assert state.models.list_shared() == []
    assert "shared.json is in format 2" in client.get("/train").text
    assert "shared.json is in format 2" in client.post("/models/share", data={"model": "mine", "shared": "on"}).text
    assert "Renamed" in client.post("/models/rename", data={"model": "mine", "name": "ours"}).text
    state.room.wipe()
    state.close()
    assert (data_dir / "shared.json").read_text() == content
