import numpy as np
import pytest

from tests.training.sketch_datasets import build_sketch_dataset
from webapp.datasets.dataset import Dataset
from webapp.datasets.mnist import load_mnist
from webapp.errors import InputError
from webapp.models.evaluation import Evaluation
from webapp.models.prediction import predict
from webapp.training.loop import create_loop, train_model
from webapp.training.options import build_config, get_changed_settings
from webapp.training.presets import PRESETS


def load_sorted_digits(count):
    digits = load_mnist("train")[:count]
    return digits[np.argsort(digits.labels, kind="stable")]


def test_mnist_defaults_to_quick_and_leaves_presets_unchanged():
    assert build_config({}) == build_config({}, load_mnist("train")) == PRESETS["quick"]
    assert build_config({"preset": "convnet"}) == PRESETS["convnet"]


@pytest.mark.parametrize(("values", "min_fraction"), [({}, 0.85), ({"hidden": "30"}, 0.6)])
def test_default_preset_for_small_digit_dataset_classifies_confidently(values, min_fraction):
    digits = load_sorted_digits(192)
    new_digits = load_mnist("train")[-300:]
    loop = create_loop(build_config(values, digits), digits)
    loop.advance(loop.total_examples)
    model = loop.build_model()
    verdicts = [predict(model, image).verdict[:2] for image in new_digits.images]
    assert (
        np.mean([verdict == ("sure", str(label)) for verdict, label in zip(verdicts, new_digits.labels, strict=True)])
        > min_fraction
    )


@pytest.mark.parametrize(("preset", "count", "accuracy"), [("quick", 20_000, 0.93), ("notebook", 1_000, 0.5)])
def test_dataset_sorted_by_class_reaches_usual_accuracy(preset, count, accuracy):
    digits = load_sorted_digits(count)
    assert train_model(build_config({"preset": preset}, digits), digits).scores["test_accuracy"] > accuracy


def test_example_count_trains_on_first_rows_and_holds_out_rest():
    dataset = build_sketch_dataset(("b", "p", "flag"), 20)[np.random.default_rng(0).permutation(60)]
    config = build_config({"preset": "from-nothing", "examples": "21"}, dataset)
    model = train_model(config, dataset)
    np.testing.assert_array_equal(model.network.parameters[0], train_model(config, dataset[:21]).network.parameters[0])
    assert model.scores["held_out_accuracy"] == Evaluation(model, dataset[21:]).accuracy


def test_changed_settings_exclude_adapted_defaults():
    dataset = build_sketch_dataset(("b", "p"), 5)
    assert get_changed_settings(build_config({"preset": "from-nothing"}, dataset), dataset) == {}
    assert get_changed_settings(build_config({"passes": "7"}, dataset), dataset) == {"passes": 7}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"examples": "16"}, "has only 15 to learn from"),
        ({"examples": "2"}, "There are 3 classes"),
        ({"preset": "head-start", "hidden": "30"}, "use the preset from-nothing"),
    ],
)
def test_settings_incompatible_with_dataset_are_rejected(values, message):
    with pytest.raises(InputError, match=message):
        build_config(values, build_sketch_dataset(("b", "p", "q"), 5))


def test_dataset_without_labeled_examples_is_rejected():
    with pytest.raises(InputError, match="no labelled examples"):
        build_config({}, Dataset(np.zeros((3, 784)), np.full(3, 10)))
