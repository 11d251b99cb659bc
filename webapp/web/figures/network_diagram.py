"""The draw page's diagram: each layer's most important neurons for one input, and the edges between them.

CSS lays out the columns. The edges into a column are drawn in a 100×100 viewBox that is stretched to fill the gap.
"""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from webapp.explain.neurons import Neuron, NeuronLayer, get_inputs_and_sums, get_layer_outputs, list_neuron_layers
from webapp.network.layers import Array
from webapp.network.network import Network
from webapp.preprocessing.normalization import PIXEL_COUNT
from webapp.web.figures.geometry import Edge
from webapp.web.figures.images import normalize_brightness, render_diverging, render_grayscale

type ColumnKind = Literal["pixels", "first-maps", "second-maps", "maps", "neurons", "output-neurons"]
MAX_NODES: dict[ColumnKind, int] = {"pixels": 12, "first-maps": 3, "second-maps": 4, "maps": 8, "neurons": 12}
# The height of the 28×28 input preview, as a percentage of the diagram's height.
PREVIEW_HEIGHT = 26


@dataclass(frozen=True)
class Node:
    number: int
    # From 0 to 1.
    brightness: float
    # Only the first two convolutions get an image, because deeper maps look like noise. Only the first gets its kernel.
    feature_map_url: str | None = None
    kernel_url: str | None = None


@dataclass(frozen=True)
class Column:
    """`mesh_path` is one SVG path of all incoming edges, and `edges` holds the strongest of them."""

    layer: int
    kind: ColumnKind
    size: int
    nodes: list[Node]
    mesh_path: str
    edges: list[Edge]


def build_network_diagram(
    network: Network,
    activations: list[Array],
    output_indices: list[int],
    selected_neuron: Neuron | None,
    ablated_neurons: list[Neuron],
) -> list[Column]:
    """Propagate importance backward from `output_indices`, and keep the top neurons of each layer.

    A neuron's importance is the sum of |input × weight| × importance over the displayed neurons that it feeds.
    """
    layers = list_neuron_layers(network)
    kinds = _list_column_kinds(network)
    sizes = [PIXEL_COUNT if kinds[0] == "pixels" else 1, *(layer.linear.neuron_count for layer in layers)]
    pinned_neurons = [selected_neuron, *ablated_neurons] if selected_neuron else ablated_neurons
    targets = output_indices
    target_importance = activations[-1][0, targets]
    columns = []
    for depth, layer in reversed(list(enumerate(layers, 1))):
        products = _compute_products(layer, activations, targets, sizes[depth - 1])
        contributions = products * target_importance / (target_importance.max() or 1)
        importance = np.abs(contributions).sum(axis=1)
        pinned = [neuron.number for neuron in pinned_neurons if neuron.layer == depth - 1]
        sources = _select_top_indices(importance, MAX_NODES[kinds[depth - 1]], pinned)
        strengths = contributions[sources]
        if selected_neuron and selected_neuron.layer == depth:
            strengths = products[sources] * (np.array(targets) == selected_neuron.number)
        elif selected_neuron and selected_neuron.layer == depth - 1:
            strengths = products[sources] * (np.array(sources) == selected_neuron.number)[:, None]
        nodes = _build_nodes(layer, activations, targets, kinds[depth])
        mesh_path = _build_mesh_path(*strengths.shape)
        columns.append(Column(depth, kinds[depth], sizes[depth], nodes, mesh_path, _build_edges(strengths)))
        targets = sources
        target_importance = importance[sources]
    if kinds[0] == "pixels":
        columns.append(_build_pixel_column(activations[0][0], targets))
    return columns[::-1]


def _list_column_kinds(network: Network) -> list[ColumnKind]:
    """Return the kind of the input, then that of each trainable layer."""
    convolution_count = sum(layer.weights.ndim > 2 for layer in network.trainable_layers)
    kinds: list[ColumnKind] = ["maps", "first-maps", "second-maps"] if convolution_count else ["pixels"]
    kinds = kinds[: convolution_count + 1]
    for layer in network.trainable_layers[len(kinds) - 1 : -1]:
        kinds.append("maps" if layer.weights.ndim > 2 else "neurons")
    return [*kinds, "output-neurons"]


def _compute_products(layer: NeuronLayer, activations: list[Array], targets: list[int], source_count: int) -> Array:
    """Return input × weight, of shape (source_count, len(targets)). The products of a feature map are summed."""
    products = (
        get_inputs_and_sums(layer, activations, target)[0] * layer.linear.weights[..., target] for target in targets
    )
    return np.column_stack([terms.reshape(-1, source_count).sum(axis=0) for terms in products])


def _select_top_indices(values: Array, count: int, pinned: list[int]) -> list[int]:
    """Return `count` sorted indices: up to about half from `pinned`, and the rest those of the largest `values`."""
    ranked = dict.fromkeys([*pinned[: count // 2 + 1], *np.argsort(-values)[:count].tolist()])
    return sorted(list(ranked)[:count])


def _build_nodes(layer: NeuronLayer, activations: list[Array], numbers: list[int], kind: ColumnKind) -> list[Node]:
    outputs = get_layer_outputs(layer, activations)
    brightness = normalize_brightness(outputs).reshape(-1, outputs.shape[-1]).max(axis=0).tolist()
    has_images = kind in ("first-maps", "second-maps")
    return [
        Node(
            number,
            round(brightness[number], 2),
            feature_map_url=_render_feature_map(outputs[..., number]) if has_images else None,
            kernel_url=render_diverging(layer.linear.weights[..., number]) if kind == "first-maps" else None,
        )
        for number in numbers
    ]


def _render_feature_map(values: Array) -> str:
    """Apply min-max normalization and a gamma of 0.75, so that each map uses the full range of gray."""
    return render_grayscale(255 * ((values - values.min()) / max(np.ptp(values), 0.05)) ** 0.75)


def _build_pixel_column(inputs: Array, pixel_indices: list[int]) -> Column:
    """Each edge starts at its pixel's row in the input preview."""
    start_ys = [round(50 + PREVIEW_HEIGHT * (pixel / PIXEL_COUNT - 0.5), 1) for pixel in pixel_indices]
    mesh_path = "".join(f"M0 {y}L100 {_compute_node_y(index, len(start_ys))}" for index, y in enumerate(start_ys))
    nodes = [Node(pixel, round(float(inputs[pixel]), 2)) for pixel in pixel_indices]
    return Column(0, "pixels", PIXEL_COUNT, nodes, mesh_path, [])


def _build_edges(strengths: Array) -> list[Edge]:
    """Return the strongest edges of `strengths`, which has shape (sources, targets)."""
    source_count, target_count = strengths.shape
    normalized = strengths.ravel() / (np.abs(strengths).max() or 1)
    strongest_indices = np.argsort(np.abs(normalized))[-max(source_count, target_count) - 2 :].tolist()
    return [
        Edge(
            (0, _compute_node_y(index // target_count, source_count)),
            (100, _compute_node_y(index % target_count, target_count)),
            float(normalized[index]),
        )
        for index in sorted(strongest_indices)
        if abs(normalized[index]) > 0.05
    ]


@cache
def _build_mesh_path(source_count: int, target_count: int) -> str:
    return "".join(
        f"M0 {_compute_node_y(source, source_count)}L100 {_compute_node_y(target, target_count)}"
        for source, target in np.ndindex(source_count, target_count)
    )


def _compute_node_y(index: int, node_count: int) -> float:
    return round(100 * (index + 0.5) / node_count, 1)
