"""Infer the delimiter and header of a CSV file, and which columns hold the pixels and the label."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice
from math import isqrt

from webapp.datasets.files.dataset_builder import INVALID_IMAGE_SIZE_MESSAGE
from webapp.errors import InputError, quote_text
from webapp.preprocessing.normalization import PIXEL_COUNT
from webapp.translations import N_, Nn_

DELIMITERS = ";\t|, "
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
# In order of priority.
LABEL_NAME_PATTERNS = (r"labels?", r"class|target|digit|y|word|category", r".*(label|class|target|digit).*")
INDEX_NAME_PATTERN = r"|id|index|unnamed: 0"
MISSING_LABEL_MESSAGE = N_("There are 784 pixels, but the label is missing. Add a column named label.")


@dataclass(frozen=True)
class Layout:
    delimiter: str
    has_header: bool
    column_count: int
    label_column: int
    # The column of each pixel, from the top left of the image.
    pixel_columns: list[int]
    writer_column: int | None = None


def split_cells(line: str, delimiter: str) -> list[str]:
    """Split one CSV `line`, and drop its trailing empty cells."""
    row = next(csv.reader([line.rstrip("\n")], delimiter=delimiter, skipinitialspace=True))
    while row and not row[-1].strip():
        row.pop()
    return row


def is_title(line: str) -> bool:
    """Whether `line` is a short text above the table. A short line of numbers is a truncated row instead."""
    words = re.findall(r'[^\s,;|"]+', line)
    return len(words) < 60 and not all(NUMBER.fullmatch(word) for word in words)


def detect_layout(first_line: str, other_lines: Iterable[str]) -> Layout:
    # Semicolons and tabs win over commas, which are then decimal commas.
    delimiter = max(DELIMITERS, key=lambda candidate: min(first_line.count(candidate), 60))
    names = [name.strip() for name in split_cells(first_line, delimiter)]
    numbers = [name for name in names if NUMBER.fullmatch(name)]
    is_numbered_header = " 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 " in " ".join(
        numbers
    )
    has_header = len(numbers) <= len(names) // 2 or is_numbered_header
    rows = (split_cells(line, delimiter) for line in chain([] if has_header else [first_line], other_lines))

    columns = _find_pixel_columns(names) if has_header else list(range(len(names)))
    other_columns = sorted(set(range(len(names))) - set(columns))
    writer = next(iter(_match_columns(names, other_columns, "writer")), None)
    if len(columns) == PIXEL_COUNT + 1 and not _match_columns(names, other_columns, "|".join(LABEL_NAME_PATTERNS)):
        label = columns.pop(-1 if _is_label_last(rows, columns) else 0)
    elif len(columns) == PIXEL_COUNT and other_columns:
        label = _find_label_column(names, [column for column in other_columns if column != writer])
    else:
        raise _build_column_count_error(len(columns) + bool(other_columns))
    pixels = _sort_pixel_columns(names, columns) if has_header else columns
    return Layout(delimiter, has_header, len(names), label, pixels, writer)


def _build_column_count_error(count: int) -> InputError:
    image_size = isqrt(max(count - 1, 0))
    if count == PIXEL_COUNT:
        return InputError(MISSING_LABEL_MESSAGE)
    if image_size >= 8 and image_size**2 == count - 1 != PIXEL_COUNT:
        return InputError(INVALID_IMAGE_SIZE_MESSAGE, width=image_size, height=image_size)
    return InputError(
        N_(
            "It has %(count)s values, but a row is a label and 784 pixels. "
            "Remove the others, or add a header that names the columns label, pixel0, pixel1 and so on."
        )
        if count > PIXEL_COUNT + 1
        else Nn_(
            "It has %(count)s value, but a row is a label and 784 pixels.",
            "It has %(count)s values, but a row is a label and 784 pixels.",
        ),
        count=count,
    )


def _find_pixel_columns(names: list[str]) -> list[int]:
    """Return the columns whose `names` differ only in their numbers, as pixel0 and pixel1 do."""
    patterns = [re.sub(r"\d+", "0", name.lower()) for name in names]
    common_pattern, count = Counter(patterns).most_common(1)[0]
    if count >= PIXEL_COUNT:
        return [column for column, pattern in enumerate(patterns) if pattern == common_pattern]
    label = _match_columns(names, range(len(names)), "|".join(LABEL_NAME_PATTERNS))
    return [column for column in range(len(names)) if column not in label]


def _find_label_column(names: list[str], columns: list[int]) -> int:
    non_index_columns = [
        column for column in columns if column not in _match_columns(names, columns, INDEX_NAME_PATTERN)
    ]
    candidates = next(
        filter(None, (_match_columns(names, columns, pattern) for pattern in LABEL_NAME_PATTERNS)), non_index_columns
    )
    if not candidates and [names[column] for column in columns] == [""]:
        return columns[0]
    if not candidates:
        raise InputError(MISSING_LABEL_MESSAGE)
    if len(candidates) > 1:
        raise InputError(
            N_("Any of the columns %(names)s could be the label. Name the right one label."),
            names=[quote_text(names[column]) for column in candidates[:8]],
        )
    return candidates[0]


def _match_columns(names: list[str], columns: Iterable[int], pattern: str) -> list[int]:
    return [column for column in columns if re.fullmatch(pattern, names[column], re.IGNORECASE)]


def _is_label_last(rows: Iterable[list[str]], columns: list[int]) -> bool:
    """One end of a row is the label. The other is a corner pixel, which nearly always has the background's value."""
    first_score = last_score = 0
    # In a sorted file, thousands of zeros can come before the first label that differs from the background.
    for row in islice(rows, 10_000):
        if len(row) > columns[-1]:
            background = Counter(row[::7]).most_common(1)[0][0]
            first_score += _score_label_evidence(row[columns[0]], background)
            last_score += _score_label_evidence(row[columns[-1]], background)
        if first_score + last_score > 200:
            break
    return last_score > first_score


def _score_label_evidence(cell: str, background: str) -> int:
    """Return 2 for text, 1 for a number other than `background`, and otherwise 0."""
    if not (NUMBER.fullmatch(cell := cell.strip()) and NUMBER.fullmatch(background := background.strip())):
        return 2 if cell else 0
    return float(cell.replace(",", ".")) != float(background.replace(",", "."))


def _sort_pixel_columns(names: list[str], columns: list[int]) -> list[int]:
    """Order `columns` by the numbers in their `names`. An alphabetical sort puts pixel10 before pixel2."""
    coordinates = [tuple(map(int, re.findall(r"[0-9]{1,9}", names[column]))) for column in columns]
    is_sorted = coordinates in (sorted(coordinates), sorted(coordinates, key=lambda coordinate: coordinate[::-1]))
    if is_sorted or len(set(coordinates)) < PIXEL_COUNT:
        return columns
    return [column for _, column in sorted(zip(coordinates, columns, strict=True))]
