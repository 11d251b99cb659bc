"""Decide whether images are the digits that their numeric labels name, by nearest-neighbor classification."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from webapp.datasets.dataset import NOT_A_DIGIT, Dataset, concatenate_datasets
from webapp.datasets.mnist import first_digits
from webapp.datasets.synthetic.generated import generate_dataset
from webapp.datasets.synthetic.handwriting import generate_strokes
from webapp.datasets.synthetic.scribbles import SIGNS
from webapp.network.layers import Array
from webapp.preprocessing.normalization import IMAGE_SIZE, normalize_image
from webapp.preprocessing.pipeline import preprocess_strokes

MNIST_REFERENCE_SIZE = 2_000
SAMPLES_PER_CLASS = 20
# With fewer images than these, in all and in one class, a low agreement can be chance.
MIN_SAMPLE_SIZE = 4
MIN_CLASS_SIZE = 3
# Agreement is the fraction of images whose nearest neighbor has their label: about 0.85 for digits, 0.1 by chance.
HIGH_AGREEMENT = 0.6
LOW_AGREEMENT = 1 / 3
# Multiplying by this matrix blurs along one axis with a Gaussian, and keeps every second pixel.
_POOLING = np.exp(-((np.arange(0, IMAGE_SIZE, 2)[:, None] - np.arange(IMAGE_SIZE)) ** 2) / 4.5, dtype=np.float32)


class Reference(NamedTuple):
    features: Array
    labels: Array


def are_digits(images: Array, labels: Array) -> bool:
    """Images with a negative label are ignored. Each class is tested, since a ring labelled 0 always agrees."""
    if np.count_nonzero(labels >= 0) < MIN_SAMPLE_SIZE:
        return True
    rng = np.random.default_rng(0)
    digits = np.unique(labels[labels >= 0])
    samples = [rng.permutation(np.flatnonzero(labels == digit))[:SAMPLES_PER_CLASS] for digit in digits]
    classes = [(renormalize_images(images[rows]), labels[rows]) for rows in samples]
    # So many classes do not agree with MNIST by chance, and the larger reference takes time to generate.
    if len(classes) > 5 and _measure_agreement(classes, load_mnist_reference())[0] >= HIGH_AGREEMENT:
        return True
    agreement, disagreeing_class_count = _measure_agreement(classes, _generate_reference())
    return agreement >= LOW_AGREEMENT and disagreeing_class_count < len(classes) / 3


def find_nearest_labels(images: Array, reference: Reference) -> Array:
    """Return the label of the image in `reference` whose features are most similar to those of each of `images`."""
    return reference.labels[(_compute_features(images) @ reference.features.T).argmax(axis=1)]


def renormalize_images(images: Array) -> Array:
    return np.array([renormalize_image(image) for image in images])


def renormalize_image(image: Array) -> Array:
    """Scale and center the ink of a 28×28 `image` as in MNIST."""
    ink = Image.fromarray(np.where(image > 24, image, 0).reshape(IMAGE_SIZE, IMAGE_SIZE))
    return normalize_image(ink.resize((3 * IMAGE_SIZE, 3 * IMAGE_SIZE), Image.Resampling.NEAREST))


@cache
def load_mnist_reference() -> Reference:
    digits = first_digits("train", MNIST_REFERENCE_SIZE)
    return Reference(_compute_features(digits.images), digits.labels)


def _compute_features(images: Array) -> Array:
    """Return unit vectors of local edge strength in four directions. By its pixels alone, a thin + is like a bold 1."""
    dy, dx = np.gradient(images.reshape(-1, IMAGE_SIZE, IMAGE_SIZE).astype(np.float32), axis=(1, 2))
    edges = np.abs(np.stack([dx, dy, (dx + dy) * 0.7, (dx - dy) * 0.7], axis=1))
    features = (_POOLING @ edges @ _POOLING.T).reshape(len(images), -1)
    return features / np.linalg.norm(features, axis=1, keepdims=True).clip(1)


def _measure_agreement(classes: Sequence[tuple[Array, Array]], reference: Reference) -> tuple[float, int]:
    """Return the overall agreement of the (images, labels) pairs in `classes`, and how many have a low one."""
    matches = [find_nearest_labels(images, reference) == labels for images, labels in classes]
    low_count = sum(len(match) >= MIN_CLASS_SIZE and bool(match.mean() < LOW_AGREEMENT) for match in matches)
    return float(np.concatenate(matches).mean()), low_count


@cache
def _generate_reference() -> Reference:
    """MNIST, other ways to write digits, and non-digits. Without those, a cross is nearest to a 1 and a box to a 0."""
    rng = np.random.default_rng(0)
    signs = np.array([preprocess_strokes(generate_strokes(sign, rng)) for sign in SIGNS * 8])
    examples = concatenate_datasets(
        first_digits("train", MNIST_REFERENCE_SIZE),
        generate_dataset(digit_count=400, scribble_count=300, rng=rng),
        Dataset(signs, np.full(len(signs), NOT_A_DIGIT)),
    )
    return Reference(_compute_features(examples.images), examples.labels)
