import zlib
from dataclasses import replace

import numpy as np
import pytest

from tests.training.sketch_datasets import build_sketch_dataset, draw_random_scribbles
from webapp.datasets.dataset import Dataset
from webapp.datasets.mnist import load_mnist
from webapp.models import model_file
from webapp.models.novelty import MAX_DISTANCE, SKETCH_NETWORK, fit_centroids, is_novel
from webapp.models.prediction import compute_verdicts, predict
from webapp.models.store import load_bundled_model
from webapp.models.verdict_text import format_verdict
from webapp.training.loop import train_model
from webapp.training.options import build_config

NAMES = ("flag", "cross", "→")


@pytest.mark.parametrize("preset", ["head-start", "from-nothing"])
@pytest.mark.parametrize("count", [3, 10])
def test_saved_model_accepts_own_classes_and_rejects_scribbles(preset, count):
    dataset = build_sketch_dataset(NAMES, count)
    model = model_file.from_bytes(model_file.to_bytes(train_model(build_config({"preset": preset}, dataset), dataset)))
    true_verdicts = compute_verdicts(model, build_sketch_dataset(NAMES, 20, seed=1).images)
    assert np.mean([verdict.reason != "distant" for verdict in true_verdicts]) >= 0.95

    predictions = [predict(model, image) for image in draw_random_scribbles(60)]
    rejected = [prediction for prediction in predictions if prediction.reason == "distant"]
    assert len(rejected) > len(predictions) / 2
    assert rejected[0].to_json()["status"] == "unsure"
    assert format_verdict(rejected[0].verdict, reads_digits=False) == "unsure: unlike any class"


def test_threshold_widens_for_varied_classes():
    images = np.concatenate([load_mnist("train").images[:100], draw_random_scribbles(100)])
    centroids = fit_centroids(Dataset(images, np.arange(200) % 2, ("even", "odd")))
    model = replace(load_bundled_model("classic"), centroids=centroids)
    assert centroids.max_distance > MAX_DISTANCE
    assert sum(is_novel(model, image) for image in images) == 10


def test_feature_network_is_the_one_that_saved_centroids_refer_to():
    # Other weights would make every saved centroid meaningless: they need a model file migration that drops them.
    parameters = load_bundled_model(SKETCH_NETWORK).network.parameters
    assert zlib.crc32(b"".join(parameter.tobytes() for parameter in parameters)) == 1417741577
