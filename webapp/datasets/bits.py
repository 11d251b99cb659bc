"""Four-bit patterns and their classes. The table is that of the 4×6×14 exercise at mnemstudio.org."""

import numpy as np
from numpy.typing import ArrayLike

from webapp.datasets.dataset import INPUT_MAX, INPUT_MIN
from webapp.errors import InputError, quote_text
from webapp.network.layers import Array
from webapp.translations import N_

# One pattern for each class; its index is the label.
type PatternTable = tuple[str, ...]
STANDARD_TABLE: PatternTable = (
    *("1110", "1100", "0110", "1010", "1000", "0100", "0010"),
    *("1111", "1101", "0111", "1011", "1001", "0101", "0011"),
)
PATTERNS = tuple(f"{number:04b}" for number in range(16))


def parse_pattern(pattern: str) -> list[float]:
    if pattern not in PATTERNS:
        raise InputError(N_("A pattern is four bits, such as 1110, not %(text)s."), text=quote_text(pattern))
    return [float(bit) for bit in pattern]


def to_bit_inputs(levels: ArrayLike) -> Array:
    """Scale `levels` from 0 to 1 to inputs from 0.01 to 0.99. The result has shape (batch_size, 4)."""
    return np.array(np.atleast_2d(levels) * (INPUT_MAX - INPUT_MIN) + INPUT_MIN, np.float32)


def parse_table(patterns: list[str]) -> PatternTable:
    if len(patterns) != len(STANDARD_TABLE):
        raise InputError(
            N_("A table has one pattern for each of %(classes)s classes, not %(found)s."),
            classes=len(STANDARD_TABLE),
            found=len(patterns),
        )
    for pattern in patterns:
        parse_pattern(pattern)
    return tuple(patterns)
