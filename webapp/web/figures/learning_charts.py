"""The Learn page's charts: the loss as a function of one weight, and a value over the updates."""

from collections.abc import Iterable, Sequence
from math import ceil
from typing import NamedTuple

from webapp.explain.learning.weights import LossCurve
from webapp.web.figures.geometry import Point, create_linear_scale, format_polyline


class LossChart(NamedTuple):
    polyline: str
    # The x axis runs from -weight_limit to weight_limit.
    weight_limit: int
    min_loss: float
    max_loss: float
    current_point: Point
    tangent: tuple[Point, Point]
    next_point: Point


class HistoryChart(NamedTuple):
    polyline: str
    y_max: float
    markers: list[Point]


def build_loss_chart(curve: LossCurve) -> LossChart:
    weight_limit = round(curve.weights[-1])
    min_loss = min(curve.losses.min(), curve.loss, curve.loss_after)
    max_loss = max(curve.losses.max(), min_loss + 0.02)
    to_x = create_linear_scale(-weight_limit, weight_limit, 20, 400)
    to_y = create_linear_scale(min_loss, max_loss, 256, 44)

    def get_tangent_point(offset: float) -> Point:
        return to_x(curve.weight + offset), to_y(curve.loss + curve.slope * offset)

    return LossChart(
        format_polyline(zip(map(to_x, curve.weights), map(to_y, curve.losses), strict=True)),
        weight_limit,
        min_loss,
        max_loss,
        current_point=get_tangent_point(0),
        tangent=(get_tangent_point(-weight_limit / 3), get_tangent_point(weight_limit / 3)),
        next_point=(to_x(curve.weight + curve.step), to_y(curve.loss_after)),
    )


def build_history_chart(values: Sequence[float], marker_indices: Iterable[int]) -> HistoryChart:
    """`values[n]` is the value after n updates."""
    y_max = max(0.1, ceil(max(values) * 10) / 10)
    to_x = create_linear_scale(0, len(values) - 1, 50, 410)
    to_y = create_linear_scale(0, y_max, 120, 10)
    points = [(to_x(index), to_y(max(value, 0))) for index, value in enumerate(values)]
    return HistoryChart(format_polyline(points), y_max, [points[index] for index in marker_indices])
