from dataclasses import replace

import pytest

from tests.training.sketch_datasets import build_sketch_dataset
from webapp.datasets.dataset import Dataset
from webapp.datasets.mnist import load_mnist
from webapp.errors import InputError
from webapp.models.evaluation import Evaluation
from webapp.models.store import load_bundled_model
from webapp.training.fine_tuning import build_fine_tuning_config
from webapp.training.loop import create_loop


def generate_ones_with_upstroke(count, seed):
    ones = build_sketch_dataset("1", count, seed)
    return Dataset(ones.images, ones.labels + 1)


def test_fine_tuning_learns_new_style_without_forgetting_mnist():
    before = load_bundled_model("mnist-only")
    new_digits = generate_ones_with_upstroke(100, seed=1)
    mnist_digits = load_mnist("train")[-3000:]
    loop = create_loop(build_fine_tuning_config(before), generate_ones_with_upstroke(30, seed=0), before)
    loop.advance(loop.total_examples)
    after = loop.build_model()
    assert Evaluation(before, new_digits).accuracy < 0.5
    assert Evaluation(after, new_digits).accuracy > 0.85
    assert Evaluation(after, mnist_digits).accuracy > Evaluation(before, mnist_digits).accuracy - 0.025


def test_fine_tuning_rejects_model_of_other_classes():
    with pytest.raises(InputError, match="does not read digits"):
        build_fine_tuning_config(replace(load_bundled_model("classic"), classes=tuple("abcdefghij")))
