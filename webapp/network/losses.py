"""The cross-entropy loss and its gradients. `outputs` and `targets` have shape (batch_size, output_count)."""

import numpy as np

from webapp.network.layers import Array, Softmax
from webapp.network.network import Network

# Prevents log(0).
EPSILON = 1e-7


def compute_cross_entropy(network: Network, outputs: Array, targets: Array) -> float:
    """Return the mean loss of an example: categorical cross-entropy for softmax, binary for sigmoid outputs."""
    losses = -targets * np.log(outputs + EPSILON)
    if not isinstance(network.layers[-1], Softmax):
        # Each sigmoid is an independent binary classifier, so false positives add to the loss too.
        losses -= (1 - targets) * np.log(1 - outputs + EPSILON)
    return float(losses.sum() / len(outputs))


def compute_cross_entropy_gradients(network: Network, inputs: Array, targets: Array) -> list[Array]:
    """Return the loss's gradient with respect to each of `network.parameters`, summed over the batch."""
    activations = network.compute_activations(inputs)
    # For sigmoid and softmax alike, the gradient with respect to the logits simplifies to outputs - targets.
    return network.backpropagate(activations, activations[-1] - targets)


def compute_consistency_gradients(
    network: Network, consistency_weight: float, inputs: Array, other_inputs: Array, targets: Array
) -> list[Array]:
    """Cross-entropy gradients with consistency regularization.

    `inputs` and `other_inputs` are two augmentations of the same examples. The target of each is a blend of `targets`
    and, with `consistency_weight` (0 to 1), the network's outputs for the other.
    """
    activations = network.compute_activations(np.concatenate([inputs, other_inputs]))
    outputs, other_outputs = np.split(activations[-1], 2)
    soft_targets = (1 - consistency_weight) * np.concatenate([targets, targets]) + consistency_weight * np.concatenate(
        [other_outputs, outputs]
    )
    return network.backpropagate(activations, activations[-1] - soft_targets)
