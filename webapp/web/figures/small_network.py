"""The diagram of a network that is small enough to display every value.

Coordinates are percentages of the diagram, so that its text keeps one size on any screen.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import exp
from typing import NamedTuple

import numpy as np

from webapp.web.figures.geometry import Point, format_polyline
from webapp.web.figures.network_snapshot import MATRIX_PRODUCTS, DisplayedValue, NetworkSnapshot

COLUMN_X = {"inputs": 6.5, "hidden": 37.5, "outputs": 68.5, "targets": 81.5, "errors": 93.5}
# The quantity that holds each layer's pre-activations.
LAYER_SUMS = {"hidden": "hidden_sums", "outputs": "output_sums"}


class Connection(NamedTuple):
    weight: DisplayedValue
    source_index: int
    destination_index: int
    start: Point
    end: Point
    label_position: Point
    width: float
    # This connection's element of `NetworkSnapshot.flows`, if the current line uses its matrix.
    flow: float | None
    is_highlighted: bool


class Node(NamedTuple):
    position: Point
    value: DisplayedValue | None
    # The annotations around a neuron.
    previous_output: DisplayedValue | None = None
    weighted_sum: DisplayedValue | None = None
    sigmoid_point: Point | None = None
    error: DisplayedValue | None = None


@dataclass(frozen=True)
class SmallDiagram:
    snapshot: NetworkSnapshot
    # In the order of `flatten_weights`.
    connections: list[Connection]
    neurons: list[Node]
    # The targets and the errors.
    boxes: list[Node]

    column_x = COLUMN_X
    sigmoid_polyline = format_polyline((x / 2, round(-10 / (1 + exp(-x / 2)), 2)) for x in range(-12, 13))


def build_small_diagram(snapshot: NetworkSnapshot) -> SmallDiagram:
    hidden_size, input_size = snapshot.values["wih"].shape
    output_size = len(snapshot.values["who"])
    return SmallDiagram(
        snapshot,
        connections=[
            *_build_connections(snapshot, "wih", "inputs", "hidden"),
            *_build_connections(snapshot, "who", "hidden", "outputs"),
        ],
        neurons=[
            _build_neuron(snapshot, layer, index, position)
            for layer, size in [("inputs", input_size), ("hidden", hidden_size), ("outputs", output_size)]
            for index, position in enumerate(_compute_positions(layer, size))
        ],
        boxes=[
            Node(position, value)
            for quantity in ("targets", "errors")
            for index, position in enumerate(_compute_positions(quantity, output_size))
            if (value := snapshot.get_value(quantity, index))
        ],
    )


def _compute_positions(column: str, row_count: int) -> list[Point]:
    return [(COLUMN_X[column], y) for y in (np.linspace(21, 87, row_count).tolist() if row_count > 2 else [30, 78])]


def _build_neuron(snapshot: NetworkSnapshot, layer: str, index: int, position: Point) -> Node:
    value = snapshot.get_value(layer, index)
    is_forward_pass = snapshot.updated_quantity in (*LAYER_SUMS, *LAYER_SUMS.values())
    weighted_sum = snapshot.get_value(LAYER_SUMS.get(layer, ""), index) if is_forward_pass else None
    sigmoid_point = None
    if weighted_sum and value and value.is_updated and snapshot.line_matches_book:
        sigmoid_point = round(min(max(weighted_sum.number, -6), 6), 2), round(-10 * value.number, 2)
    previous_output = snapshot.get_value("before", index) if layer == "outputs" else None
    shows_error = layer == "hidden" and snapshot.updated_quantity != "who"
    error = snapshot.get_value("hidden_errors", index) if shows_error else None
    return Node(position, value, previous_output, weighted_sum, sigmoid_point, error)


def _build_connections(snapshot: NetworkSnapshot, matrix: str, source: str, destination: str) -> Iterator[Connection]:
    weights = snapshot.values[matrix]
    flows = snapshot.flows.get(matrix)
    strengths = np.abs(weights).clip(0, 3) / 3 if flows is None else np.abs(flows) / (np.abs(flows).max() or 1)
    starts = _compute_positions(source, weights.shape[1])
    ends = _compute_positions(destination, weights.shape[0])
    for flat_index, (row, column) in enumerate(np.ndindex(weights.shape)):
        # At three quarters of their length, the labels of crossing lines are evenly spaced.
        fraction = 0.58 if row == column else 0.75
        x, y = (round(a + fraction * (b - a), 1) for a, b in zip(starts[column], ends[row], strict=True))
        weight = snapshot.get_value(matrix, flat_index)
        assert weight
        yield Connection(
            weight,
            source_index=column,
            destination_index=row,
            start=starts[column],
            end=ends[row],
            label_position=(x, y),
            width=round(0.08 + 0.42 * float(strengths[row, column]), 2),
            flow=None if flows is None else float(flows[row, column]),
            is_highlighted=flows is not None and not _is_filtered_out(snapshot, weight, row, column),
        )


def _is_filtered_out(snapshot: NetworkSnapshot, weight: DisplayedValue, row: int, column: int) -> bool:
    """Return whether the open value is computed from the matrix of `weight`, but not from `weight` itself."""
    quantity, index = snapshot.open_id or ("", 0)
    if quantity in MATRIX_PRODUCTS and MATRIX_PRODUCTS[quantity][0] == weight.id.quantity:
        return index != (column if quantity == "hidden_errors" else row)
    return quantity == weight.id.quantity and not weight.is_open
