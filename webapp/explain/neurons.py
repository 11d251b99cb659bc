"""Address a network's neurons by layer and number, and compute the weighted sum and activation of any one.

`activations` is always the result of `Network.compute_activations` for a batch of one example.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from webapp.errors import InputError, quote_text
from webapp.network.convolution import Convolution, MaxPool
from webapp.network.layers import Array, Dense, Layer, Softmax
from webapp.network.network import Network
from webapp.translations import N_

CURVE_POINT_COUNT = 61

# (row, column) in a feature map.
type MapPosition = tuple[int, int]


class Neuron(NamedTuple):
    """`layer` counts from 1 and `number` from 0. In a convolution, `number` identifies a whole feature map."""

    layer: int
    number: int

    def __str__(self) -> str:
        return f"{self.layer}.{self.number}"


class NeuronLayer(NamedTuple):
    """A dense or convolutional layer and its activation function, with the index of each in `Network.layers`."""

    linear: Dense
    activation: Layer
    linear_index: int
    activation_index: int


@dataclass(frozen=True)
class NeuronArithmetic:
    """`inputs` and `weights` have the same shape. `activation_curve` has rows of (weighted sum, output)."""

    inputs: Array
    weights: Array
    bias: float | None
    weighted_sum: float
    output: float
    activation_name: str
    activation_curve: Array
    # For a feature map, the position with the largest weighted sum. The other fields describe that position.
    map_position: MapPosition | None

    @property
    def products(self) -> Array:
        return self.inputs * self.weights


def list_neuron_layers(network: Network) -> list[NeuronLayer]:
    neuron_layers = []
    for index, layer in enumerate(network.layers):
        if isinstance(layer, Dense):
            activation_index = index + (2 if isinstance(network.layers[index + 1], MaxPool) else 1)
            neuron_layers.append(NeuronLayer(layer, network.layers[activation_index], index, activation_index))
    return neuron_layers


def parse_neuron(text: str, network: Network) -> Neuron:
    """Parse an id such as "1.37", and check that `network` has that neuron."""
    sizes = [layer.neuron_count for layer in network.trainable_layers]
    with suppress(ValueError):
        layer, number = map(int, text.split("."))
        if 1 <= layer <= len(sizes) and 0 <= number < sizes[layer - 1]:
            return Neuron(layer, number)
    raise InputError(
        N_("This network has no neuron %(text)s. Its last is %(last)s."),
        text=quote_text(text),
        last=str(Neuron(len(sizes), sizes[-1] - 1)),
    )


def get_inputs_and_sums(
    layer: NeuronLayer, activations: list[Array], number: int
) -> tuple[Array, Array, MapPosition | None]:
    """Return the inputs of neuron `number`, and the weighted sums of all of `layer`.

    For a convolution, both are taken at the position where map `number` is largest, which is the third result.
    """
    inputs = activations[layer.linear_index][0]
    sums = activations[layer.linear_index + 1][0]
    if not isinstance(layer.linear, Convolution):
        return inputs, sums, None
    position = divmod(int(sums[..., number].argmax()), sums.shape[1])
    return layer.linear.get_windows(inputs[None])[0][position], sums[position], position


def get_layer_outputs(layer: NeuronLayer, activations: list[Array]) -> Array:
    """Return shape (neurons,), or (height, width, maps) at the size before pooling."""
    outputs = activations[layer.activation_index + 1][0]
    if layer.activation_index == layer.linear_index + 1:
        return outputs
    # Pooling precedes the activation, so the activation is applied again. The mask keeps ablated maps at zero.
    return layer.activation.forward(activations[layer.linear_index + 1][0]) * outputs.any(axis=(0, 1))


def compute_arithmetic(network: Network, activations: list[Array], neuron: Neuron) -> NeuronArithmetic:
    layer = list_neuron_layers(network)[neuron.layer - 1]
    inputs, sums, map_position = get_inputs_and_sums(layer, activations, neuron.number)
    weighted_sum = float(sums[neuron.number])

    # Row 0 holds the real sums. The other rows vary this neuron's sum and keep the rest, on which a softmax depends.
    limit = max(6.0, 1.2 * float(np.abs(sums).max() if isinstance(layer.activation, Softmax) else abs(weighted_sum)))
    varied_sums = np.tile(sums, (1 + CURVE_POINT_COUNT, 1))
    varied_sums[1:, neuron.number] = np.linspace(-limit, limit, CURVE_POINT_COUNT)
    outputs = layer.activation.forward(varied_sums)[:, neuron.number]
    return NeuronArithmetic(
        inputs=inputs,
        weights=layer.linear.weights[..., neuron.number],
        bias=None if layer.linear.bias is None else float(layer.linear.bias[neuron.number]),
        weighted_sum=weighted_sum,
        output=float(outputs[0]),
        activation_name=type(layer.activation).__name__,
        activation_curve=np.column_stack([varied_sums[:, neuron.number], outputs])[1:],
        map_position=map_position,
    )
