"""The view "small": step through one update of the 3-3-3 network."""

from dataclasses import dataclass, replace

from webapp.explain.learning.notebook_source import NotebookSource
from webapp.explain.learning.output_change import measure_output_change
from webapp.explain.learning.small_task import INPUTS, TARGETS, train_network
from webapp.explain.learning.tracing import trace_update
from webapp.web.figures.learning_charts import HistoryChart, build_history_chart
from webapp.web.figures.small_network import SmallDiagram, build_small_diagram
from webapp.web.pages.learn.debugger import (
    DEFAULT_LEARNING_RATE,
    Debugger,
    UpdateSummary,
    build_debugger,
    summarize_update,
)
from webapp.web.pages.learn.state import UPDATE, LearnState


@dataclass(frozen=True)
class SmallView:
    state: LearnState
    debugger: Debugger
    diagram: SmallDiagram
    loss_chart: HistoryChart
    # The summary is about the first output that moved away from its target, or else output 0.
    output_index: int
    summary: UpdateSummary
    remaining_update_count: int
    # False if an edit initializes a matrix to a constant.
    has_random_weights: bool


def build_small_view(source: NotebookSource, state: LearnState) -> SmallView:
    learning_rate = state.learning_rate or DEFAULT_LEARNING_RATE
    network, losses = train_network(source, state.seed, learning_rate, state.update_number - 1)
    trace = trace_update(source, network, INPUTS, TARGETS)
    change = measure_output_change(network, trace.network_after, INPUTS, TARGETS)
    debugger = build_debugger(source, state, trace, INPUTS, change)
    index = next(filter(change.has_moved_away, range(len(TARGETS))), 0)
    return SmallView(
        replace(state, line=debugger.line),
        debugger,
        diagram=build_small_diagram(debugger.snapshot),
        loss_chart=build_history_chart([*losses, change.loss_after], [state.update_number]),
        output_index=index,
        summary=summarize_update(
            change, index, matches_book=trace.matches_book, is_first_update=state.update_number == 1
        ),
        remaining_update_count=UPDATE.maximum - state.update_number,
        has_random_weights=bool(network.wih.std() and network.who.std()),
    )
