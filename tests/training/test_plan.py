from dataclasses import replace

import numpy as np
import pytest

from tests.support.server import wait_until
from tests.training.sketch_datasets import build_sketch_dataset
from webapp.datasets.dataset import Dataset
from webapp.datasets.mnist import load_mnist
from webapp.errors import InputError
from webapp.models.evaluation import Evaluation
from webapp.models.score_text import format_training_scores
from webapp.training.live.run_store import RunStore
from webapp.training.loop import train_model
from webapp.training.options import build_config

NAMES = ("b", "p", "flag")


def select_digits(digits, row_count=200):
    rows = load_mnist("train")[:row_count]
    return rows[np.isin(rows.labels, digits)]


def select_one_of_each_digit():
    rows = load_mnist("train")[:100]
    return rows[np.unique(rows.labels, return_index=True)[1]]


@pytest.mark.parametrize(
    ("values", "create_dataset"),
    [
        pytest.param({"seed": "3"}, lambda: build_sketch_dataset(NAMES, 8), id="writers"),
        pytest.param(
            {"preset": "from-nothing"}, lambda: replace(build_sketch_dataset(NAMES, 8), writers=None), id="no writers"
        ),
        pytest.param(
            {"preset": "from-nothing", "examples": "9"}, lambda: build_sketch_dataset(NAMES, 8), id="some examples"
        ),
        pytest.param({"preset": "notebook"}, lambda: load_mnist("train")[:300], id="some digits"),
        pytest.param(
            {"preset": "quick"}, lambda: load_mnist("train")[:5000], id="more held out than a checkpoint scores"
        ),
        pytest.param({"preset": "quick"}, select_one_of_each_digit, id="nothing to hold out"),
        pytest.param({"preset": "from-nothing"}, lambda: select_digits([3, 5, 7]), id="three digits"),
        pytest.param({"examples": "500"}, lambda: None, id="MNIST"),
    ],
)
def test_live_run_and_command_give_equal_weights_and_scores(data_dir, values, create_dataset):
    dataset = create_dataset()
    config = build_config(values, dataset)
    run = RunStore(data_dir).start(config, dataset, is_paced=False)
    expected = train_model(config, dataset)
    wait_until(lambda: not run.is_active)

    (stored,) = RunStore(data_dir).all
    assert stored.state == "finished"
    for actual, parameter in zip(stored.model.network.parameters, expected.network.parameters, strict=True):
        np.testing.assert_array_equal(actual, parameter)
    assert stored.model.scores | {"train_seconds": 0} == expected.scores | {"train_seconds": 0}
    assert (
        Evaluation(stored.model, build_sketch_dataset(["cross"], 5)).verdicts
        == Evaluation(expected, build_sketch_dataset(["cross"], 5)).verdicts
    )
    key = "held_out_accuracy" if stored.held_out_evaluation else "test_accuracy"
    assert stored.history[-1].validation_accuracy == expected.scores[key]


def test_three_digits_give_three_classes_and_no_mnist_score():
    dataset = select_digits([2, 4, 9])
    model = train_model(build_config({}, dataset), dataset)
    assert model.classes == ("2", "4", "9")
    assert "test_accuracy" not in model.scores
    assert model.scores["held_out_accuracy"] > 0.8


def test_digit_with_one_example_is_still_a_class():
    dataset = load_mnist("test")[:10]
    assert train_model(build_config({"preset": "notebook"}, dataset), dataset).classes == tuple("0124579")


def test_single_digit_is_rejected():
    with pytest.raises(InputError, match="at least two"):
        build_config({}, select_digits([1]))


@pytest.mark.parametrize("counts", [(8, 8), (8, 8, 8), (24, 4)])
def test_score_near_chance_is_explained(counts):
    labels = np.repeat(np.arange(len(counts)), counts)
    same_image = build_sketch_dataset(["cross"], 1).images[[0] * len(labels)]
    dataset = Dataset(same_image, labels, ("red", "green", "blue")[: len(counts)])
    text = format_training_scores(train_model(build_config({}, dataset), dataset).scores)
    assert f"Guessing would score {max(counts) / sum(counts):.0%}" in text
    assert "line drawings, not colour" in text


def test_good_score_gets_no_explanation():
    dataset = build_sketch_dataset(NAMES, 8)
    assert "colour" not in format_training_scores(train_model(build_config({}, dataset), dataset).scores)
