from dataclasses import replace

import numpy as np
import pytest

from tests.training.sketch_datasets import build_sketch_dataset
from webapp.datasets.dataset import Dataset
from webapp.datasets.sketches import mirror_images
from webapp.models import model_file
from webapp.models.evaluation import Evaluation
from webapp.models.prediction import predict
from webapp.training.loop import create_loop, train_model
from webapp.training.options import build_config
from webapp.training.presets import PRESETS

CLASSES = ("flag", "cross", "дом")


def train_preset(preset, dataset):
    return train_model(build_config({"preset": preset}, dataset), dataset)


@pytest.mark.parametrize("preset", ["head-start", "from-nothing"])
def test_saved_model_classifies_new_drawings_confidently(preset):
    model = model_file.from_bytes(model_file.to_bytes(train_preset(preset, build_sketch_dataset(CLASSES, 8))))
    new_examples = build_sketch_dataset(CLASSES, 20, seed=1)
    verdicts = [predict(model, image).verdict[:2] for image in new_examples.images]
    correct_mask = [
        verdict == ("sure", CLASSES[label]) for verdict, label in zip(verdicts, new_examples.labels, strict=True)
    ]
    assert np.mean(correct_mask) > 0.85
    assert model.scores.keys() == {"train_seconds", "held_out_accuracy"}


@pytest.mark.parametrize("preset", ["head-start", "from-nothing"])
def test_held_out_writers_give_score_but_final_model_trains_on_them(preset):
    # The second of three writers, who is held out, draws each class as something that looks more like the other.
    shapes = build_sketch_dataset(("cross", "b", "p", "→"), 8)
    writers = np.where(shapes.labels >= 2, 1, shapes.writers % 2 * 2)
    dataset = Dataset(shapes.images, shapes.labels % 2, ("this", "that"), writers)
    model = train_preset(preset, dataset)
    assert model.scores["held_out_accuracy"] < 0.6
    assert Evaluation(model, dataset[writers == 1]).accuracy > 0.9


@pytest.mark.parametrize("names", [("b", "d"), ("←", "→"), ("b", "d", "p", "q", "←", "→")])
@pytest.mark.parametrize("count_per_class", [3, 10])
def test_mirror_image_classes_are_distinguished(names, count_per_class):
    model = train_preset("head-start", build_sketch_dataset(names, count_per_class))
    assert Evaluation(model, build_sketch_dataset(names, 20, seed=1)).accuracy >= 0.95


def test_head_start_recognizes_mirrored_drawings():
    model = train_preset("head-start", build_sketch_dataset(CLASSES, 8))
    new_examples = build_sketch_dataset(["flag"], 20, seed=1)
    assert {predict(model, image).verdict[:2] for image in mirror_images(new_examples.images)} == {("sure", "flag")}


def test_from_nothing_weights_correlate_with_class_means():
    dataset = build_sketch_dataset(CLASSES, 10)
    class_means = [dataset.images[dataset.labels == label].mean(axis=0) for label in range(3)]
    loop = create_loop(build_config({"preset": "from-nothing"}, dataset), dataset)

    def measure_correlations():
        return np.corrcoef(loop.build_model().network.parameters[0].T, class_means)[:3, 3:].diagonal()

    assert measure_correlations().max() < 0.15
    loop.advance(loop.total_examples)
    assert measure_correlations().min() > 0.4


def test_head_start_confidence_rises_gradually():
    dataset = build_sketch_dataset(CLASSES, 10)
    loop = create_loop(build_config({}, dataset), dataset)
    confidence = []
    for _ in range(5):
        confidence.append(loop.build_model().compute_outputs(dataset.images)[np.arange(30), dataset.labels].mean())
        loop.advance(loop.total_examples // 16)
    assert confidence[0] < 0.4
    assert confidence[1] < confidence[-1] - 0.05
    assert confidence[0] < confidence[1] < confidence[2]


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_trains_on_other_classes_without_synthetic_digits(preset):
    dataset = build_sketch_dataset(CLASSES, 4)
    model = train_model(build_config({"preset": preset, "passes": "1", "rate": "0.01"}, dataset), dataset)
    assert model.compute_outputs(dataset.images).shape == (12, 3)


def test_identical_drawings_in_every_class_give_an_unsure_model():
    dataset = build_sketch_dataset(CLASSES, 4)
    model = train_preset("head-start", replace(dataset, images=dataset.images[[0] * 12]))
    assert predict(model, dataset.images[0]).status == "unsure"
