"""The layers of a network, each with its backward pass directly under its forward pass.

Arrays have one row for each example of the batch. Layers cache no activations, so threads can share them.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]


class Layer:
    def forward(self, inputs: Array) -> Array:
        raise NotImplementedError

    def backward(self, inputs: Array, outputs: Array, output_gradient: Array) -> Array:
        """Apply the chain rule: from the loss's gradient with respect to `outputs`, return that for `inputs`.

        `outputs` is `forward(inputs)`. `output_gradient` has its shape, and the result has the shape of `inputs`.
        """
        raise NotImplementedError


class Dense(Layer):
    """A fully connected layer: inputs @ weights + bias.

    `weights` has shape (input_count, neuron_count), and `bias` (neuron_count,).
    """

    def __init__(self, weights: Array, bias: Array | None = None) -> None:
        self.weights = weights
        self.bias = bias

    @classmethod
    def initialize_random(cls, rng: np.random.Generator, *shape: int, gain: float = 1.0) -> Self:
        """LeCun initialization: normal weights of standard deviation `gain` / sqrt(fan-in), and a zero bias."""
        standard_deviation = gain / np.sqrt(np.prod(shape[:-1]))
        return cls(rng.normal(0, standard_deviation, shape).astype(np.float32), np.zeros(shape[-1], np.float32))

    @property
    def neuron_count(self) -> int:
        return int(self.weights.shape[-1])

    @property
    def parameters(self) -> list[Array]:
        return [self.weights] if self.bias is None else [self.weights, self.bias]

    def forward(self, inputs: Array) -> Array:
        sums = inputs @ self.weights.reshape(-1, self.neuron_count)
        if self.bias is not None:
            sums += self.bias
        return sums

    def backward(self, inputs: Array, outputs: Array, output_gradient: Array) -> Array:
        return output_gradient @ self.weights.T

    def compute_parameter_gradients(self, inputs: Array, output_gradient: Array) -> list[Array]:
        """Return the loss's gradient with respect to each of `parameters`, summed over the batch."""
        weight_gradient = (inputs.T @ output_gradient).reshape(self.weights.shape)
        if self.bias is None:
            return [weight_gradient]
        # A product with ones sums the rows several times faster than sum().
        return [weight_gradient, np.ones(len(output_gradient), output_gradient.dtype) @ output_gradient]


class Sigmoid(Layer):
    """The logistic function 1 / (1 + e^-x), from 0 to 1. It is written with tanh, which cannot overflow."""

    def forward(self, inputs: Array) -> Array:
        return 0.5 + 0.5 * np.tanh(0.5 * inputs)

    def backward(self, inputs: Array, outputs: Array, output_gradient: Array) -> Array:
        return output_gradient * outputs * (1 - outputs)


class Tanh(Layer):
    """The hyperbolic tangent, from -1 to 1."""

    def forward(self, inputs: Array) -> Array:
        return np.tanh(inputs)

    def backward(self, inputs: Array, outputs: Array, output_gradient: Array) -> Array:
        return output_gradient * (1 - outputs * outputs)


class ReLU(Layer):
    """The rectified linear unit: max(x, 0)."""

    def forward(self, inputs: Array) -> Array:
        return np.maximum(inputs, 0)

    def backward(self, inputs: Array, outputs: Array, output_gradient: Array) -> Array:
        return output_gradient * (inputs > 0)


class Softmax(Layer):
    """Converts each row of logits to probabilities that sum to 1: e^x / sum(e^x)."""

    def forward(self, inputs: Array) -> Array:
        # Subtracting the maximum prevents overflow, and does not change the result.
        exponentials = np.exp(inputs - inputs.max(axis=1, keepdims=True))
        return exponentials / exponentials.sum(axis=1, keepdims=True)

    def backward(self, inputs: Array, outputs: Array, output_gradient: Array) -> Array:
        return outputs * (output_gradient - (output_gradient * outputs).sum(axis=1, keepdims=True))


ACTIVATIONS: dict[str, type[Layer]] = {"sigmoid": Sigmoid, "tanh": Tanh, "relu": ReLU}
