"""The diagram of the 784-100-10 network during an update."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from webapp.explain.learning.digit_task import Digit
from webapp.network.layers import Array
from webapp.preprocessing.normalization import IMAGE_SIZE
from webapp.web.figures import images
from webapp.web.figures.geometry import Point
from webapp.web.figures.network_snapshot import DisplayedValue, NetworkSnapshot


class CellGrid(NamedTuple):
    """Square cells in row-major order, with the top left corner at (`x`, `y`)."""

    x: float
    y: float
    column_count: int
    cell_size: float

    @property
    def width(self) -> float:
        return round(self.column_count * self.cell_size, 1)

    def get_center(self, index: int) -> Point:
        row, column = divmod(index, self.column_count)
        return round(self.x + (column + 0.5) * self.cell_size, 1), round(self.y + (row + 0.5) * self.cell_size, 1)


INPUT_GRID = CellGrid(4, 62, IMAGE_SIZE, 4.6)
HIDDEN_GRID = CellGrid(146, 70, 10, 26)
OUTPUT_GRID = CellGrid(436, 0, 1, 40)
CONNECTIONS_PER_MATRIX = 18


class Connection(NamedTuple):
    start: Point
    end: Point
    value: float
    width: float


class HiddenNeuron(NamedTuple):
    center: Point
    # The value that a click opens.
    value: DisplayedValue | None
    # From -1 to 1.
    intensity: float
    is_tab_stop: bool


class OutputRow(NamedTuple):
    center: Point
    activation: DisplayedValue | None
    is_label: bool
    # One for each of `LargeDiagram.columns`.
    values: list[DisplayedValue | None]


class WeightChangeImages(NamedTuple):
    """The change in each hidden neuron's 784 input weights, as a 28×28 tile, and one of the tiles enlarged."""

    tiles_url: str
    enlarged_url: str
    enlarged_center: Point


@dataclass(frozen=True)
class LargeDiagram:
    snapshot: NetworkSnapshot
    input_url: str
    label: int | None
    # The quantity that colors the hidden neurons, unless `change_images` cover them.
    hidden_quantity: str
    hidden_neurons: list[HiddenNeuron]
    connections: list[Connection]
    change_images: WeightChangeImages | None
    # The quantities in the table of outputs, and the row with the largest value of those that are activations.
    columns: list[str]
    argmax_rows: dict[str, int]
    output_rows: list[OutputRow]

    input_grid = INPUT_GRID
    hidden_grid = HIDDEN_GRID


def build_large_diagram(
    snapshot: NetworkSnapshot, example: Digit, is_labeled: bool, wih_change: Array | None
) -> LargeDiagram:
    """`wih_change`, of shape (100, 784), is displayed instead of the hidden activations and the connections."""
    values = snapshot.values
    quantity = snapshot.updated_quantity
    hidden_quantity = quantity if quantity in ("hidden_sums", "hidden_errors") else "hidden"
    if wih_change is None:
        change_images = None
        hidden_neurons = _build_hidden_neurons(snapshot, hidden_quantity, example.label)
        matrices = snapshot.flows or {name: values[name] for name in ("wih", "who")}
        connections = [each for name, matrix in matrices.items() for each in _select_connections(name, matrix)]
    else:
        change_images, hidden_neurons = _build_change_tiles(snapshot, wih_change)
        connections = []
    output_quantity = "outputs" if "outputs" in values else "output_sums"
    columns = ["before", "outputs", "targets"] if "before" in values else [output_quantity, "targets", "errors"]
    return LargeDiagram(
        snapshot,
        input_url=images.render_grayscale(example.image.reshape(IMAGE_SIZE, IMAGE_SIZE)),
        label=example.label if is_labeled else None,
        hidden_quantity=hidden_quantity,
        hidden_neurons=hidden_neurons,
        connections=connections,
        change_images=change_images,
        columns=columns,
        argmax_rows={name: int(values[name].argmax()) for name in ("before", "outputs") if name in values},
        output_rows=[
            OutputRow(
                OUTPUT_GRID.get_center(index),
                activation=snapshot.get_value("outputs", index),
                is_label=index == example.label and "targets" in values,
                values=[snapshot.get_value(name, index) for name in columns],
            )
            for index in range(len(values["who"]))
        ],
    )


def _build_hidden_neurons(snapshot: NetworkSnapshot, quantity: str, label: int) -> list[HiddenNeuron]:
    hidden_size = len(snapshot.values["wih"])
    if (values := snapshot.values.get(quantity)) is None:
        return [HiddenNeuron(HIDDEN_GRID.get_center(index), None, 0, False) for index in range(hidden_size)]
    # After the update of `who`, a click opens the weight from the neuron to the label's output.
    clicked, offset = ("who", label * hidden_size) if snapshot.updated_quantity == "who" else (quantity, 0)
    return [
        HiddenNeuron(HIDDEN_GRID.get_center(index), snapshot.get_value(clicked, offset + index), level, abs(level) == 1)
        for index, level in enumerate((values / (np.abs(values).max() or 1)).round(2).tolist())
    ]


def _build_change_tiles(snapshot: NetworkSnapshot, change: Array) -> tuple[WeightChangeImages, list[HiddenNeuron]]:
    """Enlarge the tile of the open weight, or else of the neuron that changed most."""
    magnitudes = np.abs(change)
    pixel_count = change.shape[1]
    quantity, flat_index = snapshot.open_id or ("", 0)
    enlarged_index = flat_index // pixel_count if quantity == "wih" else int(magnitudes.sum(axis=1).argmax())
    change_images = WeightChangeImages(
        images.render_diverging(change.T.reshape(IMAGE_SIZE, IMAGE_SIZE, -1), HIDDEN_GRID.column_count),
        images.render_diverging(change[enlarged_index].reshape(IMAGE_SIZE, IMAGE_SIZE)),
        HIDDEN_GRID.get_center(enlarged_index),
    )
    # On the line that updates `wih`, a click on a tile opens the weight that changed most.
    pixel_indices = magnitudes.argmax(axis=1).tolist() if snapshot.weight_changes else []
    return change_images, [
        HiddenNeuron(
            HIDDEN_GRID.get_center(index),
            snapshot.get_value("wih", index * pixel_count + pixel_index),
            intensity=0,
            is_tab_stop=index == enlarged_index,
        )
        for index, pixel_index in enumerate(pixel_indices)
    ]


def _select_connections(name: str, matrix: Array) -> Iterator[Connection]:
    """Yield some of the largest elements of `matrix`, at most one for each hidden neuron. `name` is "wih" or "who"."""
    rows = matrix if name == "wih" else matrix.T
    row_indices = np.arange(len(rows))
    # One pixel or output is often the largest in every row, so the rows cycle through the top few ranks.
    ranks = row_indices % (CONNECTIONS_PER_MATRIX if name == "wih" else 4)
    column_indices = np.argsort(-np.abs(rows), axis=1)[row_indices, ranks]
    values = rows[row_indices, column_indices]
    for row in np.argsort(-np.abs(values))[:CONNECTIONS_PER_MATRIX].tolist():
        column = int(column_indices[row])
        center = HIDDEN_GRID.get_center(row)
        ends = (INPUT_GRID.get_center(column), center) if name == "wih" else (center, OUTPUT_GRID.get_center(column))
        width = round(1 + 2.5 * abs(values[row]) / (np.abs(values).max() or 1), 1)
        yield Connection(*ends, float(values[row]), width)
