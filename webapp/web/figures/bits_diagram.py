"""The layout of the bits network, with every neuron and every weight."""

from dataclasses import dataclass

import numpy as np

from webapp.explain.neurons import Neuron
from webapp.network.layers import Array
from webapp.network.network import Network
from webapp.web.figures.geometry import Edge, Point

# Coordinates are percentages, so that the diagram fills a box of any shape without scaling its text.
COLUMN_XS = (9, 37, 64)
MAX_NODE_SPACING = 20


@dataclass(frozen=True)
class BitsDiagram:
    # The (position, activation) of each node of the input, hidden and output layers.
    layers: list[list[tuple[Point, float]]]
    edges: list[Edge]


def build_bits_diagram(network: Network, activations: list[Array], selected_neuron: Neuron | None) -> BitsDiagram:
    values = [activation[0].tolist() for activation in activations[::2]]
    positions = [_lay_out_column(x, len(layer)) for x, layer in zip(COLUMN_XS, values, strict=True)]
    edges = []
    for depth, layer in enumerate(network.trainable_layers):
        # The scale is fixed, so that a replay shows the weights growing.
        strengths = np.tanh(layer.weights / 7).tolist()
        for source, target in np.ndindex(layer.weights.shape):
            is_dimmed = selected_neuron not in (None, (depth, source), (depth + 1, target))
            strength = strengths[source][target]
            edges.append(Edge(positions[depth][source], positions[depth + 1][target], strength, is_dimmed))
    return BitsDiagram([list(zip(*pair, strict=True)) for pair in zip(positions, values, strict=True)], edges)


def _lay_out_column(x: float, node_count: int) -> list[Point]:
    spacing = min(100 / node_count, MAX_NODE_SPACING)
    return [(x, round(50 + spacing * (index - (node_count - 1) / 2), 1)) for index in range(node_count)]
