import json
import shutil

import pytest

from tests.support.server import wait_until
from webapp import create_app
from webapp.datasets.dataset import Dataset
from webapp.datasets.mnist import load_mnist
from webapp.errors import InputError
from webapp.training.live import run_files
from webapp.training.live.run_record import FORMAT_VERSION
from webapp.training.live.run_store import RunStore
from webapp.training.presets import PRESETS

RUN_FILES = "run.json", "model.npz", "scored_model.npz", "dataset.npz", "held_out.npz"
DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:-40]),
    "overwritten": lambda path: path.write_bytes(path.read_bytes()[:300] + b"\xff" * 9 + path.read_bytes()[309:]),
}


@pytest.fixture(scope="module")
def template_directory(tmp_path_factory):
    """A data directory with run 1 on MNIST and run 2 on own data."""
    directory = tmp_path_factory.mktemp("runs")
    runs = RunStore(directory)
    digits = load_mnist("train")[:40]
    own_data = Dataset(digits.images, digits.labels % 2, ("even", "odd"))
    config = PRESETS["notebook"].with_values(examples=40, passes=1)
    for dataset in None, own_data:
        runs.start(config, dataset, name="run", drawings=None if dataset is None else [], is_paced=False)
        wait_until(lambda: not runs.active)
    return directory


@pytest.fixture
def data_dir(template_directory, tmp_path):
    return shutil.copytree(template_directory, tmp_path / "data")


@pytest.fixture
def start_client(data_dir):
    apps = []

    def start_app():
        apps.append(create_app(data_dir))
        return apps[-1].test_client()

    yield start_app
    for app in apps:
        app.extensions["glassnet"].close()


def list_runs(data_dir):
    return sorted(path.relative_to(data_dir).as_posix() for path in data_dir.glob("*runs/*"))


def edit_record(directory, **changes):
    path = directory / "run.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", RUN_FILES)
def test_run_with_a_damaged_file_is_skipped(data_dir, name, damage):
    DAMAGE[damage](data_dir / "room-runs/2" / name)
    runs = RunStore(data_dir)
    assert [run.id for run in runs.all] == [1]
    assert f"{data_dir / 'room-runs/2'} is skipped. {name} is" in str(runs.skipped[0].message)


PROGRESS = {"seen": 1, "total": 1, "seconds": 0, "loss": 1, "training": 1, "unseen": 1}


@pytest.mark.parametrize(
    "changes",
    [
        {"version": "1"},
        {"name": None},
        {"recipe": []},
        {"state": "running"},
        {"history": []},
        {"history": [PROGRESS | {"loss": "low"}]},
        {"history": [PROGRESS | {"total": 0}]},
        {"history": [PROGRESS | {"unseen": None}]},
        {"history": [{"seen": 1}]},
        {"recipe": {}},
        {"version": 0},
        {"error": {"message": "%(count)s examples", "values": {}}},
        {"version": 1, "error": ["too_many_examples", {}]},
        {"version": 1, "error": ["run_failed", {}]},
    ],
)
def test_run_with_an_invalid_record_is_skipped(data_dir, changes):
    edit_record(data_dir / "runs/1", history=[PROGRESS])
    assert RunStore(data_dir).skipped == []
    edit_record(data_dir / "runs/1", **changes)
    assert [skipped.directory.name for skipped in RunStore(data_dir).skipped] == ["1"]


@pytest.mark.parametrize(
    ("code", "values", "expected"),
    [
        ("diverged", {}, "The run diverged"),
        ("run_failed", {"cause": "KeyError: 'x'"}, "Training failed: KeyError: 'x'"),
        ("run_killed", {}, "The trainer was killed"),
        ("in_file", {"name": "sketches.npz", "problem": "It is damaged."}, "sketches.npz: It is damaged."),
        (
            "model_unreadable",
            {"name": "a.npz", "cause": "Permission denied"},
            "a.npz cannot be read: Permission denied",
        ),
        ("model_too_large", {"megabytes": 20}, "larger than 20 MB"),
        ("model_damaged", {}, "The file is damaged"),
        ("model_layers", {}, "layers that Glassnet cannot show"),
        ("model_shape", {}, "shape that Glassnet cannot use"),
        ("model_outputs", {}, "an output for each class"),
        ("model_classes", {"most": 400, "length": 40}, "2 to 400 different class names of up to 40"),
        ("weights_nan", {"name": "weights_0"}, "weights_0 holds NaN"),
        ("weights_unusual", {"name": "bias_0"}, "bias_0 does not hold ordinary numbers"),
    ],
)
def test_format_1_error_code_is_migrated_to_its_message(data_dir, code, values, expected):
    directory = data_dir / "runs/1"
    history = [PROGRESS | {"training": 0.75, "unseen": 0.5, "answers": [0] * 24, "step": None}]
    edit_record(directory, version=1, state="failed", history=history, error=[code, values])
    run = run_files.read_run(directory)
    assert (run.state, run.history[0].training_accuracy, run.history[0].validation_accuracy) == ("failed", 0.75, 0.5)
    assert expected in str(run.error)


def test_error_with_plural_message_round_trips_in_format_2(data_dir):
    directory = data_dir / "runs/1"
    run = run_files.read_run(directory)
    run.error = InputError(("%(count)s file in %(path)s", "%(count)s files in %(path)s"), count=2, path=directory)
    run_files.write_run(run, "failed")
    record = json.loads((directory / "run.json").read_bytes())
    assert (record["version"], record["history"][0].keys()) == (2, PROGRESS.keys())
    assert str(run_files.read_run(directory).error) == f"2 files in {directory}"


@pytest.mark.parametrize("remove", ["delete", "wipe"])
def test_pages_name_a_damaged_run_and_can_remove_it(data_dir, start_client, remove):
    directory = data_dir / "room-runs/2"
    DAMAGE["truncated"](directory / "model.npz")
    client = start_client()
    for path in "/train", "/room":
        assert f"{directory} is skipped" in client.get(path).text
    if remove == "delete":
        client.post("/train/skipped/delete", data={"directory": str(directory)})
    else:
        client.post("/room/wipe", data={"confirm": "yes"})
    assert (list_runs(data_dir), "skipped." in client.get("/train").text) == (["runs/1"], False)


def test_file_damaged_while_serving_fails_only_its_run(data_dir, start_client):
    client = start_client()
    DAMAGE["empty"](data_dir / "room-runs/2/dataset.npz")
    page = client.get("/train")
    assert (page.status_code, "dataset.npz is damaged" in page.text) == (200, True)


def test_run_of_a_later_version_is_left_untouched(data_dir, start_client):
    directory = data_dir / "runs/1"
    edit_record(directory, version=FORMAT_VERSION + 1)
    content = (directory / "run.json").read_bytes()
    client = start_client()
    assert "later version" in client.get("/train").text
    client.post("/train/skipped/delete", data={"directory": str(directory)})
    client.post("/room/wipe", data={"confirm": "yes"})
    assert (directory / "run.json").read_bytes() == content


@pytest.mark.parametrize(
    "missing", [(), ("run.json",), ("run.json", "dataset.npz", "held_out.npz", "scored_model.npz")]
)
def test_wipe_deletes_an_upload_run_from_where_version_2_0_stored_it(data_dir, missing):
    directory = (data_dir / "room-runs/2").rename(data_dir / "runs/2")
    for name in missing:
        (directory / name).unlink()
    RunStore(data_dir).delete_own_data_runs()
    assert list_runs(data_dir) == ["runs/1"]


@pytest.mark.parametrize("remove", [lambda runs: runs.delete(runs.latest), RunStore.delete_own_data_runs])
def test_run_ids_are_never_reused(data_dir, remove):
    # Version 2.0.0 kept no counter.
    (data_dir / "last-run-2").unlink()
    remove(RunStore(data_dir))
    runs = RunStore(data_dir)
    assert runs.start(PRESETS["notebook"], is_paced=False, is_paused=True).id == 3
    runs.stop()
