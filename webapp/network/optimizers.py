"""Optimizers, which update parameters in place from their gradients, and the learning-rate schedule."""

import numpy as np

from webapp.network.layers import Array

# The decay rates of the moving averages of the gradient (first moment) and of its square (second moment).
BETA_1 = 0.9
BETA_2 = 0.99
# Prevents a division by zero in Adam's update.
EPSILON = 1e-8
# Added to every gradient. The moments of an unused weight would otherwise decay to subnormal floats, which are slow.
GRADIENT_OFFSET = 1e-12


class SGD:
    """Stochastic gradient descent: parameter -= learning_rate × mean gradient."""

    def __init__(self, parameters: list[Array]) -> None:
        self.parameters = parameters

    def step(self, gradients: list[Array], learning_rate: float, batch_size: int) -> None:
        """`gradients` has one array for each parameter, summed over `batch_size` examples. They may be overwritten."""
        for parameter, gradient in zip(self.parameters, gradients, strict=True):
            gradient *= learning_rate / batch_size
            parameter -= gradient


class AdamW(SGD):
    """Adam (Kingma and Ba, 2015) with decoupled weight decay (Loshchilov and Hutter, 2019)."""

    def __init__(self, parameters: list[Array], weight_decay: float = 0.0) -> None:
        super().__init__(parameters)
        self.weight_decay = weight_decay
        self.first_moments = [np.zeros_like(parameter) for parameter in parameters]
        self.second_moments = [np.zeros_like(parameter) for parameter in parameters]
        self.step_count = 0

    def step(self, gradients: list[Array], learning_rate: float, batch_size: int) -> None:
        self.step_count += 1
        # Both moments start at zero, which biases them toward zero in the first steps.
        bias_correction = (1 - BETA_2**self.step_count) ** 0.5 / (1 - BETA_1**self.step_count)
        for parameter, gradient, first_moment, second_moment in zip(
            self.parameters, gradients, self.first_moments, self.second_moments, strict=True
        ):
            gradient = gradient / batch_size + GRADIENT_OFFSET
            first_moment += (1 - BETA_1) * (gradient - first_moment)
            second_moment += (1 - BETA_2) * (gradient * gradient - second_moment)
            parameter *= 1 - learning_rate * self.weight_decay
            parameter -= learning_rate * bias_correction * first_moment / (np.sqrt(second_moment) + EPSILON)


class Muon(SGD):
    """Muon (Jordan et al., 2024): orthogonalize the momentum of each hidden weight matrix.

    Biases and the first and last matrices use AdamW.
    """

    # The root mean square of an update, relative to the learning rate. It is about AdamW's, so one rate serves both.
    UPDATE_RMS = 0.2

    def __init__(self, parameters: list[Array], weight_decay: float = 0.0) -> None:
        super().__init__(parameters)
        self.weight_decay = weight_decay
        matrix_indices = [index for index, parameter in enumerate(parameters) if parameter.ndim > 1]
        self.momenta = {index: np.zeros_like(parameters[index]) for index in matrix_indices[1:-1]}
        self.adamw_indices = [index for index in range(len(parameters)) if index not in self.momenta]
        self.adamw = AdamW([parameters[index] for index in self.adamw_indices], weight_decay)

    def step(self, gradients: list[Array], learning_rate: float, batch_size: int) -> None:
        self.adamw.step([gradients[index] for index in self.adamw_indices], learning_rate, batch_size)
        for index, momentum in self.momenta.items():
            weights = self.parameters[index]
            gradient = gradients[index] / batch_size + GRADIENT_OFFSET
            momentum += (1 - BETA_1) * (gradient - momentum)
            # Nesterov momentum: the moving average as it would be after the same gradient once more.
            lookahead = momentum + (1 - BETA_1) * (gradient - momentum)
            update = orthogonalize_matrix(lookahead.reshape(-1, weights.shape[-1]))
            weights *= 1 - learning_rate * self.weight_decay
            weights -= learning_rate * self.UPDATE_RMS * max(update.shape) ** 0.5 * update.reshape(weights.shape)


def orthogonalize_matrix(matrix: Array) -> Array:
    """Return `matrix` with every singular value moved close to 1, by five quintic Newton-Schulz iterations."""
    result = matrix / np.linalg.norm(matrix)
    for _ in range(5):
        gram = result.T @ result
        result = 3.4445 * result + result @ (2.0315 * (gram @ gram) - 4.775 * gram)
    return result


def compute_schedule_factor(progress: float, warmup_fraction: float = 0.1) -> float:
    """Return the learning rate's multiplier at `progress` (0 to 1): linear warmup, then linear decay to 0."""
    return min(0.05 + progress / warmup_fraction, (1 - progress) / (1 - warmup_fraction), 1)
