"""The card that shows one neuron's arithmetic on the draw and bits pages."""

from dataclasses import dataclass

from webapp.explain.neurons import Neuron, NeuronArithmetic, compute_arithmetic, get_layer_outputs, list_neuron_layers
from webapp.network.layers import Array
from webapp.network.network import Network
from webapp.web.figures.geometry import Point, create_linear_scale, format_polyline
from webapp.web.figures.images import render_activations
from webapp.web.figures.rounding import RoundedSum, round_totals, round_weighted_sum

# A neuron with more inputs is shown as images instead of a table.
MAX_TABLE_ROWS = 12


@dataclass(frozen=True)
class NeuronCard:
    neuron: Neuron
    is_output: bool
    arithmetic: NeuronArithmetic
    # Either `rounded_sum` has terms, or `inputs_url` is set.
    rounded_sum: RoundedSum
    inputs_url: str | None
    feature_map_url: str | None
    # The plot of the activation function, in a 100×100 viewBox.
    polyline: str
    origin: Point
    marker: Point


def build_neuron_card(network: Network, activations: list[Array], neuron: Neuron) -> NeuronCard:
    arithmetic = compute_arithmetic(network, activations, neuron)
    layer_outputs = get_layer_outputs(list_neuron_layers(network)[neuron.layer - 1], activations)
    inputs = arithmetic.inputs
    bias = arithmetic.bias or 0.0
    rounded_sum = (
        round_weighted_sum(inputs.ravel().tolist(), arithmetic.weights.ravel().tolist(), bias, arithmetic.weighted_sum)
        if inputs.size <= MAX_TABLE_ROWS
        else round_totals(bias, arithmetic.weighted_sum)
    )
    sums, outputs = arithmetic.activation_curve.T.tolist()
    scale_x = create_linear_scale(sums[0], sums[-1], 8, 92)
    scale_y = create_linear_scale(min(0.0, *outputs), max(1.0, *outputs), 90, 10)
    return NeuronCard(
        neuron=neuron,
        is_output=neuron.layer == len(network.trainable_layers),
        arithmetic=arithmetic,
        rounded_sum=rounded_sum,
        inputs_url=None if rounded_sum.terms else render_activations(inputs),
        feature_map_url=render_activations(layer_outputs[..., neuron.number]) if arithmetic.map_position else None,
        polyline=format_polyline(zip(map(scale_x, sums), map(scale_y, outputs), strict=True)),
        origin=(scale_x(0), scale_y(0)),
        marker=(scale_x(arithmetic.weighted_sum), scale_y(arithmetic.output)),
    )
