import numpy as np
import psutil
import pytest

from tests.support.server import wait_until
from webapp.datasets.dataset import Dataset
from webapp.datasets.mnist import load_mnist
from webapp.errors import InputError
from webapp.training.live.run_store import RunStore
from webapp.training.loop import train_model
from webapp.training.presets import PRESETS


@pytest.fixture
def runs(data_dir):
    runs = RunStore(data_dir)
    yield runs
    runs.stop()


def list_worker_processes():
    return [child for child in psutil.Process().children() if "spawn_main" in " ".join(child.cmdline())]


def wait_until_ended(run):
    wait_until(lambda: not run.is_active)
    return run


def build_two_class_dataset():
    digits = load_mnist("train")[:300]
    digits = digits[digits.labels < 2]
    return Dataset(digits.images, digits.labels, ("ring", "stick"), np.arange(len(digits)) % 6)


def test_stepped_run_gives_same_model_as_train_model(runs):
    run = runs.start(PRESETS["quick"], is_paced=False, is_paused=True)
    runs.trainer.step()
    runs.trainer.step()
    wait_until(lambda: len(run.history) == 3)
    assert [progress.examples_seen for progress in run.history] == [0, 1, 2]
    runs.trainer.resume()
    expected = train_model(PRESETS["quick"])
    assert (wait_until_ended(run).state, run.model.scores["test_accuracy"]) == (
        "finished",
        expected.scores["test_accuracy"],
    )
    np.testing.assert_array_equal(run.model.network.parameters[0], expected.network.parameters[0])
    assert run.history[-1].loss < run.history[0].loss / 5
    assert not list_worker_processes()


def test_step_reports_its_example_and_stopped_run_persists(runs, data_dir):
    run = runs.start(PRESETS["notebook"].with_values(seed=3), is_paced=True, is_paused=True)
    runs.trainer.step()
    step = wait_until(lambda: run.history and run.history[-1].step)
    assert (step.label, step.pixels) == (5, load_mnist("train").images[0].tolist())
    with pytest.raises(InputError, match="notebook, seed 3 #1 is still learning"):
        runs.start(PRESETS["quick"], is_paced=False)
    runs.stop()
    restarted = RunStore(data_dir)
    assert [run.state for run in restarted.all] == ["stopped"]
    model = restarted.get_model_loaders()["notebook, seed 3 #1"]()
    assert model.compute_outputs(load_mnist("train").images[:1])[0] == pytest.approx(step.outputs_after)


def test_each_failure_names_its_cause(runs, data_dir):
    wait_until_ended(runs.start(PRESETS["rate-too-high"], is_paced=False))
    wait_until_ended(runs.start(PRESETS["quick"].with_values(activation="wiggle"), is_paced=False))
    killed_run = runs.start(PRESETS["quick"], is_paced=True, is_paused=True)
    wait_until(lambda: killed_run.history)
    list_worker_processes()[0].kill()
    wait_until_ended(killed_run)
    for run, cause in zip(RunStore(data_dir).all, ["diverged", "KeyError: 'wiggle'", "killed"], strict=True):
        assert (run.state, cause in str(run.error)) == ("failed", True)
    assert not runs.get_model_loaders()


def test_own_data_run_is_scored_on_held_out_writers_and_deleted_with_group(runs, data_dir):
    dataset = build_two_class_dataset()
    config = PRESETS["quick"].with_values(examples=len(dataset), passes=20, rate=0.1)
    wait_until_ended(runs.start(config, dataset, name="shapes", group_id="tuesday", is_paced=False))
    run = RunStore(data_dir).find_by_name("shapes #1")
    assert (run.model.classes, run.model.metadata["group"]) == (("ring", "stick"), "tuesday")
    assert run.held_out_evaluation.accuracy == run.model.scores["held_out_accuracy"] > 0.9
    assert 0 < len(set(run.held_out_evaluation.dataset.writers)) < 6
    assert not np.array_equal(run.model.network.parameters[0], run.held_out_evaluation.model.network.parameters[0])
    runs.delete_own_data_runs()
    assert (runs.all, [path.name for path in data_dir.rglob("*")]) == ([], ["last-run-1"])


def test_damaged_run_is_skipped_and_its_id_is_not_reused(data_dir, caplog):
    (data_dir / "runs/4").mkdir(parents=True)
    (data_dir / "runs/4/run.json").write_text("{")
    runs = RunStore(data_dir)
    assert "skipped" in caplog.text
    assert wait_until_ended(runs.start(PRESETS["notebook"], is_paced=False)).name == "notebook #5"
