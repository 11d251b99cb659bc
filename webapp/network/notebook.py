"""The network of Tariq Rashid's "Make Your Own Neural Network": two sigmoid layers and no biases.

This file stands alone. Copy it anywhere, change it, and see what happens.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit


class NeuralNetwork:
    def __init__(
        self, input_nodes: int, hidden_nodes: int, output_nodes: int, learning_rate: float, seed: int | None = None
    ) -> None:
        rng = np.random.default_rng(seed)
        # Each row holds the weights into one neuron: wih is hidden × input, and who is output × hidden.
        self.wih = rng.normal(0, hidden_nodes**-0.5, (input_nodes, hidden_nodes)).T.copy()
        self.who = rng.normal(0, output_nodes**-0.5, (hidden_nodes, output_nodes)).T.copy()
        self.learning_rate = learning_rate
        self.activation_function = expit  # the sigmoid, 1 / (1 + e^-x)

    def train(self, inputs: ArrayLike, targets: ArrayLike) -> None:
        """Learn from one example."""
        inputs = column(inputs, len(self.wih[0]), "inputs")  # input × 1
        targets = column(targets, len(self.who), "targets")  # output × 1

        # Forward: weigh, add up and activate, twice.
        hidden_sums = self.wih @ inputs  # hidden × 1
        hidden = self.activation_function(hidden_sums)  # hidden × 1
        output_sums = self.who @ hidden  # output × 1
        outputs = self.activation_function(output_sums)  # output × 1

        # Errors: how far off each output is, shared out backward along the weights.
        errors = targets - outputs  # output × 1
        hidden_errors = self.who.T @ errors  # hidden × 1

        # Updates: rate × error × the sigmoid's slope × the signal that came along the weight.
        rate = self.learning_rate
        self.who += rate * errors * outputs * (1 - outputs) * hidden.T  # output × hidden
        self.wih += rate * hidden_errors * hidden * (1 - hidden) * inputs.T  # hidden × input

    def query(self, inputs: ArrayLike) -> NDArray[np.float64]:
        """The outputs, as a column."""
        inputs = column(inputs, len(self.wih[0]), "inputs")
        hidden = self.activation_function(self.wih @ inputs)
        outputs: NDArray[np.float64] = self.activation_function(self.who @ hidden)
        return outputs


def column(values: ArrayLike, length: int, name: str) -> NDArray[np.float64]:
    numbers = np.array(values, dtype=float).reshape(-1, 1)
    if len(numbers) != length:
        raise ValueError(f"This network takes {length} {name}, not {len(numbers)}.")
    return numbers
