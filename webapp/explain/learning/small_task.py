"""One example for a 3-3-3 network, which is small enough to display every value."""

import numpy as np

from webapp.explain.learning.notebook_source import NotebookNetwork, NotebookSource, compute_loss, query_outputs

# The book's inputs. Targets well inside (0, 1) give each weight a finite optimum, which a step can overshoot.
INPUTS = np.array([1.2, -0.5, 3.7])
TARGETS = np.array([0.8, 0.1, 0.6])
HIDDEN_SIZE = 3
WEIGHT_COUNT = HIDDEN_SIZE * (len(INPUTS) + len(TARGETS))


def train_network(
    source: NotebookSource, seed: int, learning_rate: float, update_count: int = 0
) -> tuple[NotebookNetwork, list[float]]:
    """Return a new network after `update_count` updates, and its loss at the start and after each update."""
    network = source.network_class(len(INPUTS), HIDDEN_SIZE, len(TARGETS), learning_rate, seed=seed)
    losses = [compute_loss(query_outputs(network, INPUTS), TARGETS)]
    for _ in range(update_count):
        network.train(INPUTS.tolist(), TARGETS.tolist())
        losses.append(compute_loss(query_outputs(network, INPUTS), TARGETS))
    return network, losses
