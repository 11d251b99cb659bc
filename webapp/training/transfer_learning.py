"""Transfer learning: freeze the network that was pretrained on sketches, and train only a new classifier head."""

from dataclasses import replace
from functools import cache

import numpy as np

from webapp.datasets.dataset import Dataset, concatenate_datasets
from webapp.datasets.sketches import mirror_images
from webapp.models.novelty import SKETCH_NETWORK, compute_hidden_activations
from webapp.models.store import BUNDLED_MODEL_DIRECTORY, load_bundled_model
from webapp.network.layers import Array, Dense, Softmax
from webapp.network.losses import compute_cross_entropy_gradients
from webapp.network.network import Network
from webapp.network.optimizers import SGD, compute_schedule_factor
from webapp.training.config import TrainingConfig
from webapp.training.data_loader import Batch

# Written by `pretraining`.
WHITENING_FILE = BUNDLED_MODEL_DIRECTORY / "sketches_whitening.npy"
# Feature statistics are estimated from at most this many examples of each class.
SAMPLES_PER_CLASS = 20
# A mirrored class must keep this fraction of its distance from every other class. A b keeps about half, a fish all.
MIN_MIRROR_DISTANCE_RATIO = 0.85


class HeadLearner:
    """Trains `head`, a dense layer and a softmax, on the frozen network's features (a linear probe)."""

    def __init__(self, config: TrainingConfig, examples: Dataset, head: Network) -> None:
        class_count = len(examples.classes)
        # With more classes a batch has fewer examples of each, which a higher learning rate offsets.
        self._learning_rate = config.optimizer.learning_rate * min(class_count, 10)
        # Standardizing the features lets one learning rate suit any dataset.
        sample = extract_features(examples.images[:: max(1, len(examples) // (SAMPLES_PER_CLASS * class_count))])
        self._mean = sample.mean(axis=0)
        self._scale = max(float(np.sqrt(sample.var(axis=0).sum())), 0.1)
        self._head = head
        self._optimizer = SGD(head.parameters)
        self._targets = np.eye(class_count, dtype=np.float32)

    def train_batch(self, batch: Batch) -> None:
        inputs = (extract_features(batch.examples.images) - self._mean) / self._scale
        gradients = compute_cross_entropy_gradients(self._head, inputs, self._targets[batch.examples.labels])
        self._optimizer.step(gradients, self._learning_rate * compute_schedule_factor(batch.progress), batch.size)

    def export_network(self) -> Network:
        """Return the frozen layers and the head, with the whitening and standardization folded into its weights."""
        weights, bias = self._head.parameters
        weights = weights / self._scale
        output = Dense(_load_whitening_matrix() @ weights, bias - self._mean @ weights)
        return Network([*load_bundled_model(SKETCH_NETWORK).network.layers[:-2], output, Softmax()])


def extract_features(images: Array) -> Array:
    """Map (n, 784) `images` to (n, 256) whitened activations of the sketch network's last hidden layer."""
    return compute_hidden_activations(load_bundled_model(SKETCH_NETWORK), images) @ _load_whitening_matrix()


def add_mirror_images(examples: Dataset) -> Dataset:
    """Append a horizontal flip of `examples`, except for classes that it turns into another class, as b into d."""
    labels = np.unique(examples.labels)
    samples = [examples.images[examples.labels == label][:SAMPLES_PER_CLASS] for label in labels]
    centroids = np.stack([extract_features(images).mean(axis=0) for images in samples])
    mirrored_centroids = np.stack([extract_features(mirror_images(images)).mean(axis=0) for images in samples])
    collision_mask = [
        np.any(
            np.linalg.norm(centroids - mirrored, axis=1)
            < MIN_MIRROR_DISTANCE_RATIO * np.linalg.norm(centroids - original, axis=1)
        )
        for original, mirrored in zip(centroids, mirrored_centroids, strict=True)
    ]
    invariant = examples[~np.isin(examples.labels, labels[collision_mask])]
    return concatenate_datasets(examples, replace(invariant, images=mirror_images(invariant.images)))


@cache
def _load_whitening_matrix() -> Array:
    return np.load(WHITENING_FILE, allow_pickle=False)
