"""The values of the notebook's network at one point of an update, which its diagrams display."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from webapp.network.layers import Array

# For each quantity that is a matrix product: its weight matrix and its vector.
MATRIX_PRODUCTS = {
    "hidden_sums": ("wih", "inputs"),
    "output_sums": ("who", "hidden"),
    "hidden_errors": ("who", "errors"),
}


class ValueId(NamedTuple):
    quantity: str
    flat_index: int

    def __str__(self) -> str:
        return f"{self.quantity}.{self.flat_index}"


class DisplayedValue(NamedTuple):
    """A number that the user can click to open its detail panel."""

    id: ValueId
    number: float
    is_open: bool
    # Whether the current line assigned it.
    is_updated: bool

    @property
    def opacity(self) -> float:
        return round(min(abs(self.number), 1), 2)


@dataclass(frozen=True)
class NetworkSnapshot:
    # The quantities that exist so far: matrices for "wih" and "who", and vectors for the others.
    values: Mapping[str, Array]
    open_id: ValueId | None
    # The quantity that the current line assigned, and whether that line is the book's.
    updated_quantity: str | None = None
    line_matches_book: bool = False
    # If the current line updated a weight matrix: its name and its change.
    weight_changes: Mapping[str, Array] = field(default_factory=dict)

    @cached_property
    def flows(self) -> Mapping[str, Array]:
        """For the matrix in the current line, a number for each connection: the weight change, or weight × signal."""
        matrix, vector = MATRIX_PRODUCTS.get(self.updated_quantity or "", ("", ""))
        if vector not in self.values:
            return self.weight_changes
        return {matrix: self.values[matrix] * self.values[vector].reshape((-1, 1) if vector == "errors" else (1, -1))}

    def get_value(self, quantity: str, flat_index: int) -> DisplayedValue | None:
        """Return None if `quantity` has not been computed yet."""
        if quantity not in self.values:
            return None
        value_id = ValueId(quantity, flat_index)
        number = float(self.values[quantity].flat[flat_index])
        return DisplayedValue(value_id, number, value_id == self.open_id, quantity == self.updated_quantity)
