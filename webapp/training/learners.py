"""A learner holds a network's weights, and updates them from one batch at a time."""

__lazy_modules__ = ["webapp.network.notebook"]

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import cache, partial
from typing import Protocol

import numpy as np

from webapp.datasets.dataset import Dataset, to_inputs, to_targets
from webapp.network.layers import Array, Softmax
from webapp.network.losses import compute_consistency_gradients, compute_cross_entropy_gradients
from webapp.network.network import Network, from_notebook_weights
from webapp.network.notebook import NeuralNetwork
from webapp.network.optimizers import SGD, AdamW, Muon, compute_schedule_factor
from webapp.preprocessing.normalization import PIXEL_COUNT
from webapp.training.architectures import get_architecture, initialize_network
from webapp.training.config import TrainingConfig
from webapp.training.data_loader import Batch, augment_batch
from webapp.training.transfer_learning import HeadLearner

# Threads process a convnet's batch in chunks of this fixed size, so the thread count cannot change the rounding.
CHUNK_SIZE = 32
DECAYING_OPTIMIZERS = {"adamw": AdamW, "muon": Muon}


class Learner(Protocol):
    def train_batch(self, batch: Batch) -> None: ...

    def export_network(self) -> Network:
        """Return a copy of the current network that takes ordinary inputs."""


class NotebookLearner:
    """Trains with the notebook's own `NeuralNetwork.train`."""

    def __init__(self, config: TrainingConfig, class_count: int) -> None:
        learning_rate = config.optimizer.learning_rate
        self._network = NeuralNetwork(PIXEL_COUNT, config.network.hidden_size, class_count, learning_rate, config.seed)

    def train_batch(self, batch: Batch) -> None:
        examples = batch.examples
        all_targets = to_targets(examples.labels, len(examples.classes))
        for inputs, targets in zip(to_inputs(examples.images), all_targets, strict=True):
            self._network.train(inputs, targets)

    def export_network(self) -> Network:
        return from_notebook_weights(self._network.wih, self._network.who)


class GradientLearner:
    """Trains a copy of `network` by backpropagation. A convnet uses `thread_count` threads, or one for each core."""

    def __init__(self, config: TrainingConfig, examples: Dataset, network: Network, thread_count: int | None) -> None:
        self._config = config
        self._thread_count = thread_count
        self._network = deepcopy(network)
        # SGD is stable at a much higher learning rate when its inputs are centered.
        self._mean = to_inputs(examples.images[:2000]).mean(axis=0) if config.optimizer.name == "descent" else None
        optimizer = DECAYING_OPTIMIZERS.get(config.optimizer.name)
        parameters = self._network.parameters
        self._optimizer = optimizer(parameters, config.optimizer.weight_decay) if optimizer else SGD(parameters)
        self._targets = build_target_matrix(self._network, config.loss.label_smoothing)
        self._rng = np.random.default_rng([config.seed, 4])

    def train_batch(self, batch: Batch) -> None:
        config = self._config
        inputs = self._to_inputs(batch)
        targets = self._targets[batch.examples.labels]
        if 0 < config.loss.hard_example_count < len(inputs):
            rows = self._select_hard_examples(inputs, targets)
            inputs = inputs[rows]
            targets = targets[rows]
            batch = batch[rows]
        if config.loss.consistency_weight:
            other_inputs = self._to_inputs(
                augment_batch(config.augmentation, batch.originals, batch.progress, self._rng)
            )
            compute_gradients = partial(compute_consistency_gradients, self._network, config.loss.consistency_weight)
            gradients = self._sum_gradients(compute_gradients, inputs, other_inputs, targets)
        else:
            gradients = self._sum_gradients(partial(compute_cross_entropy_gradients, self._network), inputs, targets)
        schedule_factor = 1 if config.optimizer.is_online else compute_schedule_factor(batch.progress)
        self._optimizer.step(gradients, config.optimizer.learning_rate * schedule_factor, batch.size)

    def export_network(self) -> Network:
        network = deepcopy(self._network)
        if self._mean is not None:
            # Fold the centering into the first bias.
            weights, bias = network.trainable_layers[0].parameters
            bias -= self._mean @ weights
        for parameter in network.trainable_layers[-1].parameters:
            parameter *= self._config.network.logit_scale
        return network

    def _to_inputs(self, batch: Batch) -> Array:
        inputs = to_inputs(batch.examples.images)
        if self._mean is not None:
            inputs -= self._mean
        return inputs

    def _select_hard_examples(self, inputs: Array, targets: Array) -> Array:
        """Return the rows with the largest L1 error. The others have almost no gradient, so skip the backward pass."""
        outputs = np.concatenate(list(self._map_chunks(self._network.forward, inputs)))
        errors = np.abs(outputs - targets).sum(axis=1)
        return np.argsort(-errors)[: self._config.loss.hard_example_count]

    def _sum_gradients(self, compute_gradients: Callable[..., list[Array]], *arrays: Array) -> list[Array]:
        if not get_architecture(self._config).is_convolutional:
            return compute_gradients(*arrays)
        return [
            sum(others, first) for first, *others in zip(*self._map_chunks(compute_gradients, *arrays), strict=True)
        ]

    def _map_chunks[Result](self, function: Callable[..., Result], *arrays: Array) -> Iterator[Result]:
        def process_chunk(start: int) -> Result:
            with np.errstate(all="ignore"):
                return function(*(array[start : start + CHUNK_SIZE] for array in arrays))

        return _get_thread_pool(self._thread_count).map(process_chunk, range(0, len(arrays[0]), CHUNK_SIZE))


def create_learner(
    config: TrainingConfig, examples: Dataset, initial_network: Network | None, thread_count: int | None
) -> Learner:
    # The notebook's update rule contains the sigmoid's derivative, so it cannot train any other activation function.
    if config.optimizer.name == "notebook" and config.network.activation == "sigmoid":
        return NotebookLearner(config, len(examples.classes))
    network = initial_network or initialize_network(config, len(examples.classes))
    if get_architecture(config).is_pretrained:
        return HeadLearner(config, examples, network)
    return GradientLearner(config, examples, network, thread_count)


def build_target_matrix(network: Network, label_smoothing: float = 0.01) -> Array:
    """Return an (outputs, outputs) array whose row k is the target for label k. For softmax, each row sums to 1."""
    output_size = network.trainable_layers[-1].neuron_count
    off_target = label_smoothing / (output_size - 1) if isinstance(network.layers[-1], Softmax) else label_smoothing
    return np.where(np.eye(output_size, dtype=bool), np.float32(1 - label_smoothing), np.float32(off_target))


@cache
def _get_thread_pool(thread_count: int | None) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_count or os.process_cpu_count())
