import math
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webapp import NeuralNetwork
from webapp.datasets.dataset import to_inputs, to_targets
from webapp.datasets.mnist import load_mnist
from webapp.network import notebook


def run_reference_step(wih, who, inputs, targets, learning_rate):
    """One training step in scalar arithmetic, without NumPy. Return the outputs before the update."""

    def forward_layer(weights, activations):
        return [1 / (1 + math.exp(-sum(w * a for w, a in zip(row, activations, strict=True)))) for row in weights]

    hidden = forward_layer(wih, inputs)
    outputs = forward_layer(who, hidden)
    errors = [target - output for target, output in zip(targets, outputs, strict=True)]
    hidden_errors = [sum(row[j] * error for row, error in zip(who, errors, strict=True)) for j in range(len(hidden))]
    for k, output in enumerate(outputs):
        for j, activation in enumerate(hidden):
            who[k][j] += learning_rate * errors[k] * output * (1 - output) * activation
    for j, activation in enumerate(hidden):
        for i, value in enumerate(inputs):
            wih[j][i] += learning_rate * hidden_errors[j] * activation * (1 - activation) * value
    return outputs


@given(st.tuples(*[st.integers(1, 6)] * 3), st.floats(0.01, 2), st.integers(0, 99))
def test_training_matches_scalar_reference(sizes, learning_rate, seed):
    network = NeuralNetwork(*sizes, learning_rate, seed)
    rng = np.random.default_rng(seed)
    wih = network.wih.tolist()
    who = network.who.tolist()
    for _ in range(5):
        inputs = rng.normal(size=sizes[0]).tolist()
        targets = rng.random(sizes[2]).tolist()
        np.testing.assert_allclose(
            network.query(inputs)[:, 0], run_reference_step(wih, who, inputs, targets, learning_rate)
        )
        network.train(inputs, targets)
    np.testing.assert_allclose(network.wih, wih, atol=1e-12)
    np.testing.assert_allclose(network.who, who, atol=1e-12)


def test_shapes_and_initial_weights():
    assert NeuralNetwork(3, 3, 3, 0.3).query([1.2, -0.5, 3.7]).shape == (3, 1)
    network = NeuralNetwork(784, 100, 10, 0.3, seed=0)
    assert (network.wih.shape, network.who.shape) == ((100, 784), (10, 100))
    assert (network.wih.std(), network.who.std()) == pytest.approx((100**-0.5, 10**-0.5), rel=0.08)
    with pytest.raises(ValueError, match="784 inputs, not 3"):
        network.query([1, 2, 3])


def test_training_on_100_examples_classifies_first_test_digit():
    network = NeuralNetwork(784, 100, 10, 0.3, seed=0)
    rows = load_mnist("train")[:100]
    for inputs, targets in zip(to_inputs(rows.images), to_targets(rows.labels, 10), strict=True):
        network.train(inputs.tolist(), targets.tolist())
    assert network.query(to_inputs(load_mnist("test").images[0]).tolist()).argmax() == load_mnist("test").labels[0] == 7


def test_module_runs_standalone(tmp_path):
    shutil.copy(notebook.__file__, tmp_path)
    script = (
        "import sys; sys.path.insert(0, '.'); from notebook import NeuralNetwork\n"
        "network = NeuralNetwork(3, 3, 3, 0.3, seed=0)\n"
        "for _ in range(300): network.train([1.2, -0.5, 3.7], [0.2, 0.9, 0.4])\n"
        "print(network.query([1.2, -0.5, 3.7]).argmax(), 'webapp' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-I", "-c", script], cwd=tmp_path, text=True, timeout=60)
    assert output.split() == ["1", "False"]


def test_assigned_weights_learning_rate_and_activation_are_used():
    network = NeuralNetwork(1, 1, 1, 0.3)
    network.wih = np.array([[0.25]])
    network.who = np.array([[0.5]])
    network.learning_rate = 2
    network.activation_function = lambda sums: sums
    assert network.query([2]).item() == 0.25
    network.train([2], [1.25])
    assert network.who.item() == 0.5 + 2 * 1 * 0.25 * 0.75 * 0.5
    assert network.wih.item() == 0.25 + 2 * 0.5 * 0.5 * 0.5 * 2
