"""Parse a matrix that np.savetxt, the csv module, pandas or a spreadsheet wrote as text."""

import csv
import json
import re
from itertools import dropwhile

import numpy as np

from webapp.datasets.files.csv_layout import split_cells
from webapp.errors import InputError, quote_text
from webapp.network.layers import Array
from webapp.translations import N_

# A line number, from 1, and the cells of that line.
type Row = tuple[int, list[str]]


def parse_matrix(data: bytes) -> Array | None:
    """Return the numbers without their title, header and index column, or None if `data` has no row of numbers."""
    text = data.decode(json.detect_encoding(data), "replace").replace("−", "-")
    if "\0" in text or text.lstrip().startswith(("{", "[", "<")):
        return None
    try:
        rows = list(dropwhile(_is_text_row, _split_rows(text)))
    except csv.Error:
        return None
    if not rows:
        return None
    has_numbered_header = len(rows) > 1 and _is_numbered_header(rows[0][1], rows[1][1])
    if has_numbered_header:
        del rows[0]
    # In a single row without a header, a leading 0 is a value.
    while (has_numbered_header or len(rows) > 1) and _has_index_column(rows):
        rows = [(line_number, cells[1:]) for line_number, cells in rows]
    return np.array([_parse_row(row, rows[0]) for row in rows])


def _split_rows(text: str) -> list[Row]:
    lines = [line.strip(" ") for line in text.splitlines()]
    delimiter = _detect_delimiter(max(lines, key=len, default=""))
    return [
        (line_number, split_cells(line, delimiter))
        for line_number, line in enumerate(lines, start=1)
        if line.strip(',;|\t" ') and not line.startswith("# ")
    ]


def _detect_delimiter(line: str) -> str:
    """A comma comes last, because beside any other delimiter it is a decimal comma."""
    for delimiter in ";\t|":
        if delimiter in line:
            return delimiter
    return " " if re.search(r'\d"? +"?[-+]?\d', line) else ","


def _parse_number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def _is_text_row(row: Row) -> bool:
    cells = [cell for cell in row[1] if cell.strip()]
    return 2 * sum(_parse_number(cell) is None for cell in cells) >= len(cells)


def _is_counting_sequence(cells: list[str]) -> bool:
    if len(cells) == 1:
        return cells[0].strip() in ("0", "1")
    numbers = [_parse_number(cell) for cell in cells]
    return any(numbers == list(range(start, start + len(cells))) for start in (0, 1))


def _is_numbered_header(cells: list[str], next_cells: list[str]) -> bool:
    """pandas numbers the columns 0, 1, 2, ... A lone 0 above another integer is a value instead."""
    column_names = list(dropwhile(lambda cell: _parse_number(cell) is None, cells))
    return _is_counting_sequence(column_names) and (len(column_names) > 1 or not next_cells[-1].isdecimal())


def _has_index_column(rows: list[Row]) -> bool:
    if any(len(cells) < 2 for _, cells in rows):
        return False
    column = [cells[0] for _, cells in rows]
    return _is_counting_sequence(column) or all(_parse_number(cell) is None for cell in column)


def _parse_row(row: Row, first_row: Row) -> Array:
    line_number, cells = row
    values = [_parse_number(cell) for cell in cells]
    if None in values:
        message = N_("Line %(line)s contains %(text)s, which is not a number.")
        raise InputError(message, line=line_number, text=quote_text(cells[values.index(None)]))
    if len(cells) != len(first_row[1]):
        raise InputError(
            N_(
                "The row length is %(length)s on line %(line)s, but %(expected)s on line %(first_line)s. "
                "Each file must contain one complete matrix."
            ),
            length=len(cells),
            line=line_number,
            expected=len(first_row[1]),
            first_line=first_row[0],
        )
    return np.array(values)
