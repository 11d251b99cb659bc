"""List the ways in which an array can hold the weights of a layer: transposed, flattened or with a bias column."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from webapp.errors import Notice
from webapp.network.layers import Array, Dense
from webapp.translations import N_


class Layout(NamedTuple):
    layer: Dense
    # How the array differs from the book's matrix of neurons × inputs.
    notes: list[Notice]


def list_layouts(name: str, array: Array, neuron_count: int, input_count: int) -> list[Layout]:
    """Return every layout that the shape of `array` allows, with the most common one first."""
    layouts = []
    for matrix, notes in _reshape_matrix(name, array, (neuron_count, input_count)):
        layouts.append(Layout(Dense(matrix.T), notes))
    for matrix, notes in _reshape_matrix(name, array, (neuron_count, input_count + 1)):
        last_note = Notice(N_("The last value of each neuron in %(name)s is read as its bias."), name=name)
        first_note = Notice(N_("The first value of each neuron in %(name)s is read as its bias."), name=name)
        layouts.append(Layout(Dense(matrix[:, :-1].T, matrix[:, -1]), [*notes, last_note]))
        layouts.append(Layout(Dense(matrix[:, 1:].T, matrix[:, 0]), [*notes, first_note]))
    return layouts


def _reshape_matrix(name: str, array: Array, shape: tuple[int, int]) -> Iterator[tuple[Array, list[Notice]]]:
    row_count, column_count = shape
    if array.size != row_count * column_count:
        return
    dimensions = np.squeeze(array).shape
    is_flat = len(dimensions) <= 1 and row_count > 1
    if is_flat:
        by_row = N_("%(name)s is flat, and is read row by row as %(shape)s.")
        by_column = N_("%(name)s is flat, and is read column by column as %(shape)s.")
        shape_text = f"{row_count} × {column_count}"
        yield array.reshape(shape), [Notice(by_row, name=name, shape=shape_text)]
        yield array.reshape(shape[::-1]).T, [Notice(by_column, name=name, shape=shape_text)]
        return
    if dimensions == shape or row_count == 1:
        yield array.reshape(shape), []
    if dimensions == shape[::-1]:
        yield array.reshape(dimensions).T, [Notice(N_("%(name)s is read transposed."), name=name)]
