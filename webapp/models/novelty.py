"""Novelty detection: whether a drawing is unlike every class that a model has learned.

A softmax assigns all its probability to the classes, whatever the input. So a drawing is also compared with each
class's examples, by cosine distance in the last hidden layer of the bundled sketch network. Pixels would not do: by
their distance, a scribble is as close to a class as its own drawings are.
"""

from dataclasses import replace

import numpy as np

from webapp.datasets.dataset import Dataset
from webapp.models.model import FEATURE_COUNT, Centroids, Model
from webapp.models.store import load_bundled_model
from webapp.network.layers import Array
from webapp.network.network import Network

SKETCH_NETWORK = "sketches"
# Keeps 95% of new drawings of a class. It bounds a mean distance, so it suits any number of examples.
MAX_DISTANCE = 0.67
KEPT_FRACTION = 0.95
MAX_EXAMPLES_PER_CLASS = 100


def fit_centroids(examples: Dataset) -> Centroids:
    """Compute a centroid for each class. The threshold is MAX_DISTANCE, unless `examples` are more varied than that."""
    rng = np.random.default_rng(0)
    vectors = []
    features = []
    for label in range(len(examples.classes)):
        rows = rng.permutation(np.flatnonzero(examples.labels == label))[:MAX_EXAMPLES_PER_CLASS]
        features.append(_compute_unit_features(examples.images[rows]) if len(rows) else np.zeros((0, FEATURE_COUNT)))
        vectors.append(features[-1].sum(axis=0) / max(1, len(rows)))
    centroids = np.stack(vectors).astype(np.float32)
    distances = _compute_distances(np.concatenate(features), centroids)
    return Centroids(centroids, max(MAX_DISTANCE, float(np.quantile(distances, KEPT_FRACTION))))


def is_novel(model: Model, pixels: Array) -> bool:
    """Whether `pixels` is beyond the threshold from every class. Always False for a model without centroids."""
    if model.centroids is None:
        return False
    distances = _compute_distances(_compute_unit_features(pixels[None]), model.centroids.vectors)
    return bool(distances[0] > model.centroids.max_distance)


def compute_hidden_activations(model: Model, images: Array) -> Array:
    """Return the activations of `model`'s last hidden layer, one row for each image."""
    return replace(model, network=Network(model.network.layers[:-2])).compute_outputs(images)


def _compute_unit_features(images: Array) -> Array:
    features = compute_hidden_activations(load_bundled_model(SKETCH_NETWORK), images)
    return features / np.linalg.norm(features, axis=1, keepdims=True).clip(1e-6)


def _compute_distances(unit_features: Array, centroids: Array) -> Array:
    """Return each row's mean cosine distance from the examples of its nearest class."""
    return 1 - (unit_features @ centroids.T).max(axis=1)
