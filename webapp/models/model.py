"""A trained network, with its class names and the record of how it was trained."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from webapp.datasets.dataset import DIGITS, to_inputs
from webapp.network.convolution import Unflatten
from webapp.network.layers import Array
from webapp.network.network import Network

# The width of the last hidden layer of the bundled sketch network.
FEATURE_COUNT = 256


@dataclass(frozen=True)
class Centroids:
    """The position of each class in feature space, for `novelty`."""

    # Shape (class_count, FEATURE_COUNT): the mean of each class's unit-length feature vectors.
    vectors: Array
    # A drawing that is farther than this from every centroid gets no class.
    max_distance: float


@dataclass(frozen=True, eq=False)
class Model:
    """Immutable, so requests can share it, and hashed by identity, so caches can use it as a key."""

    network: Network
    # One for each output. The network may have one more output, which stands for "none of them".
    classes: tuple[str, ...]
    metadata: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)
    # Only a model of user-defined classes has them.
    centroids: Centroids | None = None
    # True if the model is bundled or this process measured `scores`. It is never saved: a file can claim anything.
    has_trusted_scores: bool = False

    @property
    def is_convnet(self) -> bool:
        return isinstance(self.network.layers[0], Unflatten)

    @property
    def reads_digits(self) -> bool:
        return self.classes == DIGITS

    @property
    def has_none_output(self) -> bool:
        return self.network.trainable_layers[-1].neuron_count > len(self.classes)

    @property
    def output_names(self) -> tuple[str | None, ...]:
        """The class name at each output index, with None for "none of them"."""
        return (*self.classes, None)

    def compute_outputs(self, images: Array) -> Array:
        """Map `images`, of shape (N, 784), to outputs, (N, output_count), in batches that fit the CPU cache."""
        batch_size = 32 if self.is_convnet else 500
        starts = range(0, len(images), batch_size)
        return np.concatenate([self.network.forward(to_inputs(images[start : start + batch_size])) for start in starts])

    def select_top_classes(self, outputs: Array) -> Array:
        """Return the argmax of each row of `outputs` over the classes, ignoring the "none of them" output."""
        return outputs[:, : len(self.classes)].argmax(axis=1)
