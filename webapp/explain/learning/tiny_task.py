"""A task that can be solved by hand: two inputs and two outputs, and the active input activates the opposite output.

`weights` is a vector from `flatten_weights`, with four weights for each hidden neuron.
"""

from webapp.datasets.dataset import INPUT_MAX, INPUT_MIN
from webapp.explain.learning.notebook_source import (
    NotebookNetwork,
    compute_loss,
    load_notebook_source,
    query_outputs,
    report_notebook_errors,
)
from webapp.explain.learning.weights import copy_with_weights, flatten_weights
from webapp.network.layers import Array

# (inputs, targets) pairs.
EXAMPLES = (((INPUT_MAX, INPUT_MIN), (INPUT_MIN, INPUT_MAX)), ((INPUT_MIN, INPUT_MAX), (INPUT_MAX, INPUT_MIN)))
# The task is solved when the loss, summed over EXAMPLES, is below this.
TARGET_LOSS = 0.1
LEARNING_RATE = 3.0
# With some seeds, a network with two hidden neurons and no biases never reaches TARGET_LOSS.
SEED = 0
# With the default `hidden_size` of 2.
WEIGHT_COUNT = 8


def initialize_weights(hidden_size: int = 2) -> Array:
    return flatten_weights(_initialize_network(hidden_size))


def build_network(weights: Array) -> NotebookNetwork:
    return copy_with_weights(_initialize_network(len(weights) // 4), weights)


def compute_total_loss(weights: Array) -> float:
    return _sum_losses(build_network(weights))


def compute_epoch_losses(epoch_count: int, hidden_size: int = 2) -> list[float]:
    """Train a new network for `epoch_count` epochs. Return its total loss at the start and after each epoch."""
    network = _initialize_network(hidden_size)
    losses = [_sum_losses(network)]
    with report_notebook_errors():
        for _ in range(epoch_count):
            for inputs, targets in EXAMPLES:
                network.train(inputs, targets)
            losses.append(_sum_losses(network))
    return losses


def _initialize_network(hidden_size: int) -> NotebookNetwork:
    return load_notebook_source().network_class(2, hidden_size, 2, LEARNING_RATE, seed=SEED)


def _sum_losses(network: NotebookNetwork) -> float:
    return sum(compute_loss(query_outputs(network, inputs), targets) for inputs, targets in EXAMPLES)
