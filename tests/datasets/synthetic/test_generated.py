import gzip
import hashlib

import numpy as np
import pytest

from webapp.datasets.dataset import to_inputs, to_targets
from webapp.datasets.mnist import MNIST_DIRECTORY, load_mnist
from webapp.datasets.synthetic.augmentation import augment_images
from webapp.datasets.synthetic.generated import generate_dataset


def test_mnist_files_match_original_checksums():
    checksums = [
        hashlib.md5(gzip.decompress(path.read_bytes())).hexdigest()[:8] for path in sorted(MNIST_DIRECTORY.glob("*.gz"))
    ]
    assert checksums == ["2646ac64", "27ae3e4e", "6bbc9ace", "a25bea73"]


def test_inputs_and_targets_range_from_001_to_099():
    assert to_inputs(np.array([0, 51, 255], np.uint8)) == pytest.approx([0.01, 0.206, 0.99])
    assert to_targets(np.array([2]), 10)[0] == pytest.approx([0.01, 0.01, 0.99, *[0.01] * 7])


def test_generated_images_are_deterministic_and_distinct():
    first, second = (generate_dataset(100, 100, np.random.default_rng(5)) for _ in range(2))
    np.testing.assert_array_equal(first.images, second.images)
    assert np.bincount(first.labels).tolist() == [10] * 10 + [100]
    assert len(np.unique(first.images, axis=0)) == 200


def test_augmentation_displaces_ink_and_preserves_its_total():
    images = load_mnist("train").images[:200]
    rng = np.random.default_rng(0)
    np.testing.assert_allclose(augment_images(images, np.zeros(200), rng), images, atol=0.01)
    augmented = augment_images(images, np.ones(200), rng)
    assert np.abs(augmented - images).mean() > 8
    assert augmented.sum() == pytest.approx(images.sum(), rel=0.08)
