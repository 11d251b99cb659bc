"""Learning curves: accuracy and loss against examples seen, for several runs at once. See train/chart.html."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, log10, sqrt

from webapp.training.live.run import Run
from webapp.web.figures.geometry import Point, create_linear_scale, format_polyline

LEFT = 64
RIGHT = 570
ACCURACY_TOP = 44
ACCURACY_BOTTOM = 234
LOSS_TOP = 282
LOSS_BOTTOM = 346
# The style sheet has the classes series-0 to series-4.
COLOR_COUNT = 5


@dataclass(frozen=True)
class RunCurves:
    run_id: int
    run_name: str
    # None for the latest run, which is highlighted.
    color_index: int | None
    # The `points` attributes of three SVG polylines.
    validation_points: str
    training_points: str
    loss_points: str
    # The last point of the validation curve.
    end_point: Point


@dataclass(frozen=True)
class RunChart:
    curves: list[RunCurves]
    # Each tick is a coordinate and the value there.
    example_ticks: list[tuple[float, int]]
    accuracy_ticks: list[tuple[float, float]]
    loss_ticks: list[tuple[float, int]]


def build_run_chart(runs: Sequence[Run]) -> RunChart:
    """Chart `runs`, the last of which is the latest.

    The x axis is logarithmic, so that runs of 100 and of 60,000 examples can share it. The loss axis has a square-root
    scale, so that a diverging run does not flatten the others.
    """
    histories = {run: run.history for run in runs if run.history}
    max_exponent = log10(max((max(100, history[0].total_examples) for history in histories.values()), default=60_000))
    max_loss = ceil(max((progress.loss for history in histories.values() for progress in history), default=3))
    x_scale = create_linear_scale(0, max_exponent, LEFT, RIGHT)
    accuracy_scale = create_linear_scale(0, 1, ACCURACY_BOTTOM, ACCURACY_TOP)
    loss_scale = create_linear_scale(0, sqrt(max_loss), LOSS_BOTTOM, LOSS_TOP)
    curves = []
    for run, history in histories.items():
        points = [(x_scale(log10(max(progress.examples_seen, 1))), progress) for progress in history]
        curves.append(
            RunCurves(
                run.id,
                run.name,
                color_index=None if run is runs[-1] else run.id % COLOR_COUNT,
                validation_points=format_polyline((x, accuracy_scale(each.validation_accuracy)) for x, each in points),
                training_points=format_polyline((x, accuracy_scale(each.training_accuracy)) for x, each in points),
                loss_points=format_polyline((x, loss_scale(sqrt(max(each.loss, 0)))) for x, each in points),
                end_point=(points[-1][0], accuracy_scale(history[-1].validation_accuracy)),
            )
        )
    exponents = range(0, int(max_exponent) + 1, 1 if max_exponent < 5 else 2)
    return RunChart(
        curves,
        example_ticks=[(x_scale(exponent), 10**exponent) for exponent in exponents],
        accuracy_ticks=[(accuracy_scale(accuracy), accuracy) for accuracy in (0, 0.5, 1)],
        loss_ticks=[(loss_scale(sqrt(loss)), loss) for loss in (0, max_loss)],
    )
