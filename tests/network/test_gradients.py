"""Gradient checking: compare every analytic gradient with central finite differences."""

import numpy as np
import pytest

from webapp.network.convolution import Convolution, Flatten, MaxPool, Unflatten
from webapp.network.layers import ACTIVATIONS, Dense, ReLU, Sigmoid, Softmax, Tanh
from webapp.network.losses import compute_cross_entropy, compute_cross_entropy_gradients
from webapp.network.network import Network


def build_random_layer(layer_class, *shape):
    rng = np.random.default_rng(shape)
    return layer_class(rng.normal(0, 0.4, shape), rng.normal(0, 0.4, shape[-1]))


def compute_numerical_gradient(function, values):
    gradient = np.zeros_like(values)
    for index in np.ndindex(values.shape):
        original = values[index]
        values[index] = original + 1e-6
        upper_value = function()
        values[index] = original - 1e-6
        gradient[index] = (upper_value - function()) / 2e-6
        values[index] = original
    return gradient


def build_small_convnet():
    first = build_random_layer(Convolution, 3, 3, 1, 2)
    second = build_random_layer(Convolution, 2, 2, 2, 3)
    return Network(
        [Unflatten(), first, MaxPool(), Tanh(), second, ReLU(), Flatten(), build_random_layer(Dense, 12, 3), Softmax()]
    )


@pytest.mark.parametrize(
    ("layer", "shape"),
    [
        *((layer_class(), (3, 5)) for layer_class in (*ACTIVATIONS.values(), Softmax)),
        (build_random_layer(Dense, 5, 4), (3, 5)),
        (build_random_layer(Convolution, 3, 3, 1, 2), (2, 5, 6, 1)),
        (build_random_layer(Convolution, 3, 3, 2, 4), (2, 6, 5, 2)),
        (MaxPool(), (2, 4, 6, 3)),
    ],
)
def test_layer_backward_matches_finite_differences(layer, shape):
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=shape)
    outputs = layer.forward(inputs)
    gradient = rng.normal(size=outputs.shape)
    expected = compute_numerical_gradient(lambda: (layer.forward(inputs) * gradient).sum(), inputs)
    np.testing.assert_allclose(layer.backward(inputs, outputs, gradient), expected, atol=1e-7)


@pytest.mark.parametrize(
    "network",
    [
        build_small_convnet(),
        Network([build_random_layer(Dense, 64, 4), Sigmoid(), build_random_layer(Dense, 4, 3), Sigmoid()]),
    ],
)
@pytest.mark.parametrize("has_ties", [False, True], ids=["noise", "constant background"])
def test_parameter_gradients_match_finite_differences(network, has_ties):
    inputs = np.random.default_rng(1).random((3, 64))
    targets = np.eye(3)
    if has_ties:
        inputs[:, :40] = 0.01
    for parameter, gradient in zip(
        network.parameters, compute_cross_entropy_gradients(network, inputs, targets), strict=True
    ):
        expected = compute_numerical_gradient(
            lambda: 3 * compute_cross_entropy(network, network.forward(inputs), targets), parameter
        )
        np.testing.assert_allclose(gradient, expected, atol=1e-4)


def test_input_gradient_respects_ablated_neurons():
    network = build_small_convnet()
    ablated_neurons = {3: [1]}
    inputs = np.random.default_rng(2).random((1, 64))
    logit_gradient = np.array([[1.0, -1, 0]])
    expected = compute_numerical_gradient(
        lambda: (network.compute_activations(inputs, ablated_neurons)[-2] * logit_gradient).sum(), inputs
    )
    assert np.abs(expected).max() > 0.01
    np.testing.assert_allclose(
        network.compute_input_gradient(inputs, logit_gradient, ablated_neurons), expected, atol=1e-7
    )


@pytest.mark.parametrize("channel_count", [1, 3])
def test_convolution_matches_naive_loops(channel_count):
    layer = build_random_layer(Convolution, 3, 3, channel_count, 2)
    inputs = np.random.default_rng(3).random((2, 5, 6, channel_count))
    outputs = layer.forward(inputs)
    assert outputs.shape == (2, 3, 4, 2)
    for example, row, column, kernel in np.ndindex(outputs.shape):
        window = inputs[example, row : row + 3, column : column + 3]
        expected = (window * layer.weights[..., kernel]).sum() + layer.bias[kernel]
        assert outputs[example, row, column, kernel] == pytest.approx(expected)
