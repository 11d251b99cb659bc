"""MNIST-style CSV: a label and 784 pixels a row. Every row is read, counted as skipped, or reported by its line."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice

import numpy as np

from webapp.datasets.dataset import INPUT_MAX, INPUT_MIN, Dataset
from webapp.datasets.files.csv_layout import DELIMITERS, NUMBER, Layout, detect_layout, is_title, split_cells
from webapp.datasets.files.dataset_builder import SKIPPED_UNLABELED_MESSAGE, DatasetBuilder
from webapp.datasets.files.input_file import AT_LINE_MESSAGE, SUPPORTED_FORMATS, InputFile, Line, LineError
from webapp.errors import InputError, add_error_context, quote_text
from webapp.network.layers import Array
from webapp.translations import N_, Nn_

MAX_LINE_LENGTH = 100_000
ROWS_PER_BLOCK = 2_000
# Names that a spreadsheet would run as a formula, or that would be read back as another number. A leading
# apostrophe escapes them.
_NEEDS_ESCAPING = re.compile(r"'*([=+\-@＝＋－＠].*|[\d.,]*[.,][\d.,]*(e.*)?|0\d+|\d+e.?\d+)", re.IGNORECASE)

# A block's pixels, and the cells of its other columns.
type Block = tuple[Array, dict[int, list[str]]]


def format_csv_lines(dataset: Dataset) -> Iterator[str]:
    """Yield one line for each example. One that belongs to no class has an empty label."""
    labels = [*map(_escape_label, dataset.classes), ""]
    for label, image in zip(dataset.labels.tolist(), dataset.images, strict=True):
        yield ",".join([labels[label], *map(str, image.tolist())]) + "\n"


def read_csv(file: InputFile, builder: DatasetBuilder) -> None:
    lines = _read_table_lines(file)
    line_number, first_line = next(lines, (0, ""))
    if not first_line:
        raise InputError(N_("There are no rows of a label and 784 pixels. %(formats)s"), formats=SUPPORTED_FORMATS)
    try:
        layout = detect_layout(first_line, (text for _, text in lines))
    except InputError as error:
        raise error if isinstance(error, LineError) else LineError(line_number, error) from None

    # Files that were concatenated repeat their header.
    rows = (line for line in _read_table_lines(file) if not (layout.has_header and line[1] == first_line))
    pixel_range = None
    while block := list(islice(rows, ROWS_PER_BLOCK)):
        pixels, texts = _parse_vectorized(block, layout) or _parse_row_by_row(block, layout)
        pixel_range = pixel_range or _infer_pixel_range(pixels)
        _check_pixels(block, pixels, pixel_range or (0, 255))
        labels = _parse_labels(block, texts[layout.label_column], builder)
        labeled_rows = [row for row, label in enumerate(labels) if label]
        writers = (
            None if layout.writer_column is None else [texts[layout.writer_column][row].strip() for row in labeled_rows]
        )
        builder.add_examples(
            _rescale_pixels(pixels[labeled_rows], pixel_range or (0, 255)),
            [labels[row] for row in labeled_rows],
            writers,
        )


def _escape_label(name: str) -> str:
    cell = "'" + name if _NEEDS_ESCAPING.fullmatch(name) else name
    return cell if cell.isalnum() else '"' + cell.replace('"', '""') + '"'


def _parse_label(cell: str) -> str:
    cell = cell.strip()
    if cell.startswith("'") and _NEEDS_ESCAPING.fullmatch(cell):
        return cell[1:]
    if NUMBER.fullmatch(cell) and (value := float(cell.replace(",", "."))).is_integer() and abs(value) < 1e9:
        return cell if cell.isdecimal() else str(int(value))
    return cell


def _read_table_lines(file: InputFile) -> Iterator[Line]:
    has_started = False
    for line_number, line in file.read_lines(MAX_LINE_LENGTH):
        if line.strip(DELIMITERS + '"\n') and (has_started := has_started or not is_title(line)):
            yield line_number, line.lstrip("\ufeff")


def _parse_vectorized(block: list[Line], layout: Layout) -> Block | None:
    """Parse with np.loadtxt, or return None. uint8 is tried first: it is the usual type, and several times faster."""
    sorted_columns = sorted(layout.pixel_columns)
    runs = [
        (is_pixel, list(run))
        for is_pixel, run in groupby(range(layout.column_count), set(layout.pixel_columns).__contains__)
    ]
    lines = [text.rstrip(f"{layout.delimiter} \n") for _, text in block]
    for pixel_type in np.uint8, np.float32:
        dtype = np.dtype([(str(run[0]), pixel_type if is_pixel else object, (len(run),)) for is_pixel, run in runs])
        with suppress(ValueError):
            table = np.loadtxt(lines, dtype, None, layout.delimiter, ndmin=1, quotechar='"')
            if len(table) == len(block):
                pixels = np.hstack([table[str(run[0])] for is_pixel, run in runs if is_pixel])
                texts = {
                    column: table[str(run[0])][:, column - run[0]].tolist()
                    for is_pixel, run in runs
                    for column in run
                    if not is_pixel
                }
                return pixels.take(np.searchsorted(sorted_columns, layout.pixel_columns), axis=1), texts
    return None


def _parse_row_by_row(block: list[Line], layout: Layout) -> Block:
    """The slow path, which accepts decimal commas and missing trailing cells, and reports errors by line."""
    pixels = np.empty((len(block), len(layout.pixel_columns)), np.float32)
    texts: dict[int, list[str]] = {
        column: [] for column in (layout.label_column, layout.writer_column) if column is not None
    }
    for index, (line_number, line) in enumerate(block):
        row = split_cells(line, layout.delimiter)
        with add_error_context(AT_LINE_MESSAGE, line=line_number), np.errstate(over="ignore"):
            pixels[index] = _parse_pixels(row, layout)
        for column, values in texts.items():
            values.append(row[column] if column < len(row) else "")
    return pixels, texts


def _parse_pixels(row: list[str], layout: Layout) -> list[float]:
    if not max(layout.label_column, *layout.pixel_columns) < len(row) <= layout.column_count:
        message = Nn_(
            "It has %(count)s value, but the table has %(width)s columns.",
            "It has %(count)s values, but the table has %(width)s columns.",
        )
        raise InputError(message, count=len(row), width=layout.column_count)
    try:
        return [float(row[column].replace(",", ".")) for column in layout.pixel_columns]
    except ValueError:
        column = next(column for column in layout.pixel_columns if not NUMBER.fullmatch(row[column].strip()))
        raise InputError(
            N_("Value %(column)s is %(text)s, which is not a number."), column=column + 1, text=quote_text(row[column])
        ) from None


def _parse_labels(block: list[Line], texts: list[str], builder: DatasetBuilder) -> list[str]:
    labels = [_parse_label(text) for text in texts]
    for (line_number, _), label in zip(block, labels, strict=True):
        try:
            if label:
                builder.resolve_class_name(label)
            else:
                builder.skipped_counts[SKIPPED_UNLABELED_MESSAGE] += 1
        except InputError as error:
            raise LineError(line_number, error) from None
    return labels


def _infer_pixel_range(pixels: Array) -> tuple[float, float] | None:
    """Return the range of the file's pixel values, inferred from the first row that is not blank."""
    for row in pixels[pixels.max(axis=1) != pixels.min(axis=1)][:1]:
        if not row.max() <= 1:
            return 0, 255
        return (0, 1) if row.min() >= 0 else (-0.5, 0.5) if row.min() >= -0.5 and row.max() <= 0.5 else (-1, 1)
    return (0, 1) if 0 < pixels.max() <= 1 else None


def _check_pixels(block: list[Line], pixels: Array, pixel_range: tuple[float, float]) -> None:
    minimum, maximum = pixel_range
    for row, column in np.argwhere(~((pixels >= minimum) & (pixels <= maximum)))[:1]:
        problem = InputError(
            N_("This file's pixels run from %(lowest)s to %(highest)s, so none can be %(text)s."),
            lowest=minimum,
            highest=maximum,
            text=f"{pixels[row, column]:g}",
        )
        raise LineError(block[row][0], problem)
    row_maxima = pixels.max(axis=1)
    for row in np.flatnonzero((row_maxima > 0) & (row_maxima <= 1) & (maximum == 255))[:1]:
        raise LineError(block[row][0], InputError(N_("Its pixels run to 1, but those of earlier rows run to 255.")))


def _rescale_pixels(pixels: Array, pixel_range: tuple[float, float]) -> Array:
    minimum, maximum = pixel_range
    if pixels.dtype == np.uint8 and maximum == 255:
        return pixels
    if pixel_range == (0, 1) and pixels.size and pixels.min() >= np.float32(INPUT_MIN):
        # The values are already scaled as network inputs. The book's own formula reaches 1.00.
        minimum = INPUT_MIN
        maximum = max(INPUT_MAX, pixels.max())
    return np.rint((pixels - np.float32(minimum)) * (255 / (maximum - minimum)))
