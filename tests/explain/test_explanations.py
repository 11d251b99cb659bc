"""Neuron arithmetic, ablation, attribution and activation maximization agree with the forward pass."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webapp.datasets.bits import PATTERNS
from webapp.datasets.dataset import INPUT_MIN, to_inputs
from webapp.datasets.mnist import load_mnist
from webapp.explain.ablation import build_ablation_map
from webapp.explain.activation_maximization import maximize_activations
from webapp.explain.integrated_gradients import compute_attribution
from webapp.explain.neurons import Neuron, compute_arithmetic, list_neuron_layers
from webapp.models.model import Model
from webapp.models.store import BUNDLED_MODELS, load_bundled_model
from webapp.network.layers import Dense, Softmax
from webapp.network.network import Network
from webapp.training.bits import train_bits_network


@given(st.sampled_from(BUNDLED_MODELS), st.integers(0, 9999), st.integers(0, 9), st.integers(0, 999))
def test_neuron_arithmetic_matches_the_forward_pass(name, row, layer, number):
    network = load_bundled_model(name).network
    layer %= len(network.trainable_layers)
    neuron = Neuron(layer + 1, number % network.trainable_layers[layer].neuron_count)
    activations = network.compute_activations(to_inputs(load_mnist("test").images[row][None]))
    arithmetic = compute_arithmetic(network, activations, neuron)
    assert arithmetic.products.sum() + (arithmetic.bias or 0) == pytest.approx(arithmetic.weighted_sum, abs=1e-3)
    assert arithmetic.output == pytest.approx(
        activations[list_neuron_layers(network)[layer].activation_index + 1][..., neuron.number].max(), abs=1e-6
    )


def test_ablation_subtracts_exactly_the_neurons_contribution():
    network = load_bundled_model("classic").network
    inputs = to_inputs(load_mnist("test").images[:1])
    activations = network.compute_activations(inputs)
    top_neuron = int(activations[2].argmax())
    sums = network.compute_activations(inputs, build_ablation_map(network, [Neuron(1, top_neuron)]))[3]
    np.testing.assert_allclose(
        sums, activations[3] - activations[2][0, top_neuron] * network.parameters[1][top_neuron], atol=1e-4
    )


@pytest.mark.parametrize("name", BUNDLED_MODELS)
@pytest.mark.parametrize("row", range(4))
def test_attribution_scores_sum_to_the_margin(name, row):
    network = load_bundled_model(name).network
    inputs = to_inputs(load_mnist("test").images[row])
    logits, baseline_logits = network.compute_activations(np.stack([inputs, np.full_like(inputs, INPUT_MIN)]))[-2]
    top_index, runner_up_index = np.argsort(-logits)[:2]
    scores, margin, baseline_margin = compute_attribution(load_bundled_model(name), inputs, top_index, runner_up_index)
    assert (margin, baseline_margin) == pytest.approx(
        (logits[top_index] - logits[runner_up_index], baseline_logits[top_index] - baseline_logits[runner_up_index])
    )
    assert baseline_margin + scores.sum() == pytest.approx(margin, abs=1e-3)
    assert not scores[inputs == np.float32(INPUT_MIN)].any()


def test_attribution_matches_the_weights_of_a_linear_model():
    weights = np.zeros((784, 2), np.float32)
    weights[100, 0] = 3
    weights[200, 1] = 1
    model = Model(Network([Dense(weights), Softmax()]), ("left", "right"))
    scores = compute_attribution(model, np.full(784, INPUT_MIN + 0.5, np.float32), 0, 1).pixel_scores
    assert np.flatnonzero(scores).tolist() == [100, 200]
    assert scores[[100, 200]] == pytest.approx([1.5, -0.5], abs=1e-4)


def test_maximization_of_other_classes_reaches_the_corners():
    weights = np.zeros((28, 28, 2), np.float32)
    weights[4:7, 4:7, 0] = weights[21:24, 21:24, 1] = 1
    model = Model(Network([Dense(weights.reshape(784, 2)), Softmax()]), ("top left", "bottom right"))
    first, second = maximize_activations(model, range(2)).reshape(2, 28, 28)
    assert min(first[5, 5], second[22, 22]) > 0.9 > 0.2 > max(first[14, 14], second[5, 5])


@pytest.mark.parametrize("name", BUNDLED_MODELS)
def test_maximized_inputs_are_classified_as_their_targets(name):
    model = load_bundled_model(name)
    outputs = model.network.forward(maximize_activations(model, range(10)))
    assert outputs.argmax(axis=1).tolist() == list(range(10))


@given(st.permutations(PATTERNS), st.integers(0, 999))
def test_bits_network_with_six_hidden_neurons_learns_any_table(patterns, seed):
    checkpoints = train_bits_network(tuple(patterns[:14]), 6, seed)
    assert checkpoints[0].unlearned_classes and not checkpoints[-1].unlearned_classes
