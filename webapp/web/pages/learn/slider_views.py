"""The views in which the user drags the weights: "rule" plots one weight's loss curve, and "race" counts moves."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from webapp.explain.learning import small_task, tiny_task
from webapp.explain.learning.arithmetic import choose_decimals
from webapp.explain.learning.notebook_source import NotebookSource, compute_loss, query_outputs
from webapp.explain.learning.tracing import Trace, trace_update
from webapp.explain.learning.weights import LossCurve, compute_loss_curve, copy_with_weights, flatten_weights
from webapp.network.layers import Array
from webapp.web.figures.learning_charts import LossChart, build_loss_chart
from webapp.web.figures.network_snapshot import NetworkSnapshot
from webapp.web.figures.small_network import SmallDiagram, build_small_diagram
from webapp.web.pages.learn.state import MAX_WEIGHT, MOVES, LearnState, format_weights
from webapp.web.pages.learn.value_detail import ValueDetail, build_value_detail, collect_values

# The step of a single weight is visible only at a far higher learning rate than training uses.
LEARNING_RATES = (0.3, 3.0, 10.0, 30.0, 100.0)
DEFAULT_LEARNING_RATE = 10.0
# Its loss curve has a clear minimum.
DEFAULT_WEIGHT_INDEX = 15


@dataclass(frozen=True)
class WeightEditor:
    """The diagram with a slider for each weight."""

    diagram: SmallDiagram
    selected_index: int
    detail: ValueDetail | None
    matches_book: bool

    max_weight = MAX_WEIGHT


@dataclass(frozen=True)
class RuleView:
    state: LearnState
    editor: WeightEditor
    curve: LossCurve
    chart: LossChart
    slope_decimals: int
    learning_rate: float
    learning_rate_choices: list[float]
    # The `value` field after the selected weight's step, and the `weights` field after a whole update.
    next_weight: float
    next_weights: str


class RaceExample(NamedTuple):
    inputs: ArrayLike
    outputs: ArrayLike
    targets: ArrayLike


class RaceScore(NamedTuple):
    loss: float
    is_solved: bool
    bar_percent: float

    @classmethod
    def from_loss(cls, loss: float) -> RaceScore:
        return cls(loss, loss < tiny_task.TARGET_LOSS, round(min(loss, 1) * 100, 1))


@dataclass(frozen=True)
class RaceView:
    state: LearnState
    editor: WeightEditor
    examples: list[RaceExample]
    user_score: RaceScore
    # The update rule trains for one epoch for each of the user's moves.
    rule_score: RaceScore
    rule_solved_move: int | None

    target_score = RaceScore.from_loss(tiny_task.TARGET_LOSS)


def build_rule_view(source: NotebookSource, state: LearnState) -> RuleView:
    learning_rate = state.learning_rate or DEFAULT_LEARNING_RATE
    initial_network, _ = small_task.train_network(source, state.seed, learning_rate)
    index = DEFAULT_WEIGHT_INDEX if state.weight_index is None else state.weight_index
    weights = _apply_new_weight(state, flatten_weights(initial_network), index)
    example = small_task.INPUTS, small_task.TARGETS
    trace = trace_update(source, copy_with_weights(initial_network, weights), *example)
    curve = compute_loss_curve(trace.network_before, trace.network_after, index, *example)
    is_edited = state.weights or state.new_weight is not None
    return RuleView(
        replace(state, weights=tuple(weights) if is_edited else (), new_weight=None),
        _build_editor(state, trace, index, *example),
        curve,
        chart=build_loss_chart(curve),
        slope_decimals=min(choose_decimals(curve.slope) + 1, 5),
        learning_rate=learning_rate,
        learning_rate_choices=sorted({*LEARNING_RATES, learning_rate}),
        next_weight=round(float(np.clip(curve.weight + curve.step, -MAX_WEIGHT, MAX_WEIGHT)), 4),
        next_weights=format_weights(flatten_weights(trace.network_after)),
    )


def build_race_view(source: NotebookSource, state: LearnState) -> RaceView:
    index = state.weight_index or 0
    weights = _apply_new_weight(state, tiny_task.initialize_weights(), index)
    # Consecutive changes to the same weight are one move.
    if state.new_weight is not None and index != state.last_moved_index:
        state = replace(state, move_count=min(state.move_count + 1, MOVES.maximum), last_moved_index=index)
    network = tiny_task.build_network(weights)
    example = [np.array(vector) for vector in tiny_task.EXAMPLES[state.example_index]]
    rule_scores = [RaceScore.from_loss(loss) for loss in tiny_task.compute_epoch_losses(state.move_count)]
    return RaceView(
        replace(state, weights=tuple(weights) if state.move_count else (), new_weight=None),
        _build_editor(state, trace_update(source, network, *example), index, *example),
        examples=[
            RaceExample(inputs, query_outputs(network, inputs), targets) for inputs, targets in tiny_task.EXAMPLES
        ],
        user_score=RaceScore.from_loss(tiny_task.compute_total_loss(weights)),
        rule_score=rule_scores[-1],
        rule_solved_move=next((move for move, score in enumerate(rule_scores) if score.is_solved), None),
    )


def _apply_new_weight(state: LearnState, initial_weights: Array, index: int) -> Array:
    """Return `state.weights` or `initial_weights`, with any `state.new_weight` at `index`."""
    weights = np.array(state.weights or initial_weights)
    if state.new_weight is not None:
        weights[index] = state.new_weight
    # The URL holds four decimals, and a reload must show the same values.
    return weights.round(4)


def _build_editor(state: LearnState, trace: Trace, selected_index: int, inputs: Array, targets: Array) -> WeightEditor:
    outputs = query_outputs(trace.network_before, inputs)
    assignments = trace.get_forward_assignments(outputs)
    losses = np.array([compute_loss(outputs, targets)])
    values = {"inputs": inputs, "targets": targets, "outputs": outputs, "loss": losses}
    values |= collect_values(assignments, trace.network_before)
    detail = build_value_detail(state.open_id, values, assignments, [targets - outputs])
    diagram = build_small_diagram(NetworkSnapshot(values, detail.id if detail else None))
    return WeightEditor(diagram, selected_index, detail, trace.matches_book)
