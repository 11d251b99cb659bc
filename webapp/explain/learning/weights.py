"""A network's weights as one vector, and the loss as a function of one of them."""

from copy import deepcopy
from dataclasses import dataclass
from math import ceil
from typing import Literal

import numpy as np

from webapp.explain.learning.notebook_source import NotebookNetwork, compute_loss, query_outputs, require_finite
from webapp.network.layers import Array

CURVE_POINT_COUNT = 81
# A loss curve spans at least the weights from -MIN_WEIGHT_LIMIT to MIN_WEIGHT_LIMIT.
MIN_WEIGHT_LIMIT = 6
FINITE_DIFFERENCE_STEP = 1e-5


def flatten_weights(network: NotebookNetwork) -> Array:
    """Concatenate `wih` and `who`, each in row-major order. A `weight_index` is an index into this vector."""
    return require_finite(np.concatenate([network.wih.ravel(), network.who.ravel()]))


def copy_with_weights(network: NotebookNetwork, weights: Array) -> NotebookNetwork:
    copy = deepcopy(network)
    wih, who = np.split(np.array(weights, dtype=float), [network.wih.size])
    copy.wih = wih.reshape(network.wih.shape)
    copy.who = who.reshape(network.who.shape)
    return copy


@dataclass(frozen=True)
class LossCurve:
    """The loss as a function of one weight, with the other weights fixed."""

    weights: Array
    losses: Array
    weight: float
    loss: float
    # Measured by central finite differences, so it is independent of the update rule.
    slope: float
    # The change that `train` made to this weight, and the loss and slope after that change alone.
    step: float
    loss_after: float
    slope_after: float
    # The change that exact gradient descent would make.
    gradient_step: float

    @property
    def follows_gradient(self) -> bool:
        return bool(np.isclose(self.step, self.gradient_step, rtol=1e-3, atol=1e-7))

    @property
    def step_effect(self) -> Literal["flat", "uphill", "worse", "overshoot", "downhill"]:
        if abs(self.step) < 0.005:
            return "flat"
        if self.step * self.slope > 0:
            return "uphill"
        if self.loss_after > self.loss:
            return "worse"
        return "overshoot" if self.slope * self.slope_after < 0 else "downhill"


def compute_loss_curve(
    before: NotebookNetwork, after: NotebookNetwork, weight_index: int, inputs: Array, targets: Array
) -> LossCurve:
    """`after` is the network `before` after one update on `inputs` and `targets`."""
    network = deepcopy(before)
    wih_size = network.wih.size
    matrix, index = (network.wih, weight_index) if weight_index < wih_size else (network.who, weight_index - wih_size)

    def measure_loss(weight: float) -> float:
        matrix.flat[index] = weight
        return compute_loss(query_outputs(network, inputs), targets)

    def measure_slope(weight: float) -> float:
        difference = measure_loss(weight + FINITE_DIFFERENCE_STEP) - measure_loss(weight - FINITE_DIFFERENCE_STEP)
        return difference / (2 * FINITE_DIFFERENCE_STEP)

    old_weight = float(flatten_weights(before)[weight_index])
    new_weight = float(flatten_weights(after)[weight_index])
    weight_limit = max(MIN_WEIGHT_LIMIT, ceil(abs(old_weight)), ceil(abs(new_weight)))
    weights = np.linspace(-weight_limit, weight_limit, CURVE_POINT_COUNT)
    return LossCurve(
        weights=weights,
        losses=np.array([measure_loss(weight) for weight in weights]),
        weight=old_weight,
        loss=measure_loss(old_weight),
        slope=measure_slope(old_weight),
        step=new_weight - old_weight,
        loss_after=measure_loss(new_weight),
        slope_after=measure_slope(new_weight),
        gradient_step=-before.learning_rate * measure_slope(old_weight),
    )
