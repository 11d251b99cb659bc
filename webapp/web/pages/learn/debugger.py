"""What the two views that step through `train` share: the listing, the values so far, and the update's result."""

import io
import textwrap
import tokenize
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from webapp.explain.learning.notebook_source import NotebookSource, list_line_numbers
from webapp.explain.learning.output_change import OutputChange
from webapp.explain.learning.tracing import WEIGHT_MATRICES, Trace, TracedLine, trace_update
from webapp.network.layers import Array
from webapp.web.figures.network_snapshot import NetworkSnapshot
from webapp.web.pages.learn.state import LearnState
from webapp.web.pages.learn.value_detail import ValueDetail, build_value_detail, collect_values

DEFAULT_LEARNING_RATE = 0.3


class ListingRow(NamedTuple):
    code: str
    comment: str
    # The 1-based number of its traced line. None for the signature and for comments.
    line: int | None


@dataclass(frozen=True)
class Debugger:
    # Line 0 is before the first statement, and `last_line` is the result, after the last statement.
    line: int
    last_line: int
    current_line: TracedLine | None
    matches_book: bool
    listing: list[ListingRow]
    snapshot: NetworkSnapshot
    detail: ValueDetail | None

    @property
    def is_finished(self) -> bool:
        return self.line == self.last_line


class UpdateSummary(NamedTuple):
    """What training did to one output, for learn/update_summary.html."""

    kind: str | None
    before: float
    after: float
    was_high_by_chance: bool
    is_due_to_wih: bool
    has_loss_fallen: bool


def build_debugger(
    source: NotebookSource, state: LearnState, trace: Trace, inputs: Array, change: OutputChange
) -> Debugger:
    """Stop `trace` at `state.line`. The result shows `change`, and a new forward pass on its `inputs`."""
    last_line = len(trace.lines) + 1
    line = min(state.line, last_line)
    current_line = trace.lines[line - 1] if 0 < line < last_line else None
    quantity = current_line.quantity if current_line else None
    assignments = trace.get_assignments(line)
    if line == last_line:
        next_trace = trace_update(source, trace.network_after, inputs, change.targets)
        assignments = {name: assignments[name] for name in WEIGHT_MATRICES if name in assignments}
        assignments |= next_trace.get_forward_assignments(change.after)
        losses = np.array([change.loss_before, change.loss_after])
        values = {"targets": change.targets, "before": change.before, "outputs": change.after, "loss": losses}
        values |= collect_values(assignments, trace.network_after)
    else:
        values = collect_values(assignments, trace.network_before)
    previous_values = collect_values(trace.get_assignments(line - 1), trace.network_before)
    weight_changes = {name: values[name] - previous_values[name] for name in WEIGHT_MATRICES if name == quantity}
    loss_errors = [change.targets - change.before, change.targets - change.after]
    detail = build_value_detail(state.open_id, values, assignments, loss_errors)
    line_matches_book = bool(current_line and current_line.matches_book)
    snapshot = NetworkSnapshot(values, detail.id if detail else None, quantity, line_matches_book, weight_changes)
    return Debugger(line, last_line, current_line, trace.matches_book, _build_listing(source, trace), snapshot, detail)


def summarize_update(
    change: OutputChange, index: int, *, matches_book: bool, is_first_update: bool, is_misclassified: bool = False
) -> UpdateSummary:
    """Choose the first remark that is true of output `index`."""
    has_loss_fallen = change.loss_after < change.loss_before
    remarks = {
        "loss_rose": change.loss_after > change.loss_before,
        "moved_away": change.has_moved_away(index),
        "saturated": matches_book and change.is_saturated(index),
        "misclassified": is_misclassified,
        "converged": change.loss_after < 0.001,
        "loss_fell": has_loss_fallen,
    }
    return UpdateSummary(
        kind=next((kind for kind, is_true in remarks.items() if is_true), None),
        before=change.before[index],
        after=change.after[index],
        was_high_by_chance=is_first_update and change.before[index] > 0.7 and change.targets[index] > 0.7,
        is_due_to_wih=change.has_moved_away_due_to_wih(index),
        has_loss_fallen=has_loss_fallen,
    )


def _build_listing(source: NotebookSource, trace: Trace) -> list[ListingRow]:
    first_row = source.train_definition.lineno
    signature, *body = source.text.splitlines()[first_row - 1 : source.train_definition.end_lineno]
    tokens = tokenize.generate_tokens(io.StringIO("\n".join([signature, *body])).readline)
    comments = {first_row + token.start[0] - 1: token.string for token in tokens if token.type == tokenize.COMMENT}
    lines = {row: number for number, line in enumerate(trace.lines, 1) for row in list_line_numbers(line.statement)}
    texts = [signature.strip(), *textwrap.dedent("\n".join(body)).splitlines()]
    return [
        ListingRow(text.removesuffix(comments.get(row, "")).rstrip(), comments.get(row, ""), lines.get(row))
        for row, text in enumerate(texts, first_row)
        if text.strip()
    ]
