"""Points, edges, grids and scales for SVG figures."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple, Self

type Point = tuple[float, float]


class Edge(NamedTuple):
    start: Point
    end: Point
    # From -1 to 1.
    strength: float
    is_dimmed: bool = False


@dataclass(frozen=True)
class Grid:
    """Square cells in row-major order."""

    cell_count: int
    column_count: int

    @classmethod
    def fit_to_box(cls, cell_count: int, width: float, height: float) -> Self:
        """Choose the column count that gives the largest cells, with a penalty for an incomplete last row."""

        def score_layout(column_count: int) -> float:
            cell_size = min(width / column_count, height / ceil(cell_count / column_count))
            return cell_size * (0.85 if cell_count % column_count else 1)

        return cls(cell_count, max(range(1, min(cell_count, 100) + 1), key=score_layout))

    @property
    def row_count(self) -> int:
        return ceil(self.cell_count / self.column_count)


def create_linear_scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    """Return a function that maps the domain [`low`, `high`] to the range [`start`, `end`], to one decimal."""
    return lambda value: round(start + (value - low) / ((high - low) or 1) * (end - start), 1)


def format_polyline(points: Iterable[Point]) -> str:
    return " ".join(f"{x},{y}" for x, y in points)
