"""Run `train` under `sys.settrace`, record its variables after each line, and match its lines to the book's."""

import ast
import sys
from copy import deepcopy
from dataclasses import dataclass
from itertools import pairwise
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from webapp.explain.learning.notebook_source import NotebookNetwork, NotebookSource, list_line_numbers, require_finite
from webapp.network.layers import Array

type Variables = dict[str, Any]
# The statement that is about to run, or None on return, and the variables at that point.
type TraceEvent = tuple[ast.stmt | None, Variables]

# The book's code for each quantity. Traced lines are compared with these strings, which are never executed.
BOOK_CODE = {
    "inputs": "column(inputs, len(self.wih[0]), 'inputs')",
    "targets": "column(targets, len(self.who), 'targets')",
    "hidden_sums": "self.wih @ inputs",
    "hidden": "self.activation_function(hidden_sums)",
    "output_sums": "self.who @ hidden",
    "outputs": "self.activation_function(output_sums)",
    "errors": "targets - outputs",
    "hidden_errors": "self.who.T @ errors",
    "rate": "self.learning_rate",
    "who": "self.who += rate * errors * outputs * (1 - outputs) * hidden.T",
    "wih": "self.wih += rate * hidden_errors * hidden * (1 - hidden) * inputs.T",
}
WEIGHT_MATRICES = ("wih", "who")
FORWARD_QUANTITIES = ("inputs", "targets", "hidden", "outputs", "errors")


@dataclass(frozen=True)
class TracedLine:
    """One top-level statement of `train`, after it has run."""

    statement: ast.stmt
    variables_before: Variables
    # The assignment target, if there is exactly one, and its new value, if that is numeric.
    target_name: str | None
    value: Array | None
    # The key of BOOK_CODE that the target stands for, even if the variable has been renamed.
    quantity: str | None
    matches_book: bool


@dataclass(frozen=True)
class Trace:
    lines: list[TracedLine]
    network_before: NotebookNetwork
    network_after: NotebookNetwork

    @property
    def matches_book(self) -> bool:
        return [line.quantity if line.matches_book else None for line in self.lines] == list(BOOK_CODE)

    def get_assignments(self, line_count: int | None = None) -> dict[str, TracedLine]:
        """Map each quantity to its last assignment among the first `line_count` lines, or among all lines."""
        return {line.quantity: line for line in self.lines[:line_count] if line.quantity}

    def get_forward_assignments(self, expected_outputs: Array) -> dict[str, TracedLine]:
        """Return the assignments of FORWARD_QUANTITIES, or none if `train` does not compute `expected_outputs`.

        `expected_outputs` come from `query`. An edit to only one of the two methods makes them differ.
        """
        lines = self.get_assignments()
        if "outputs" not in lines or not np.allclose(np.ravel(np.asarray(lines["outputs"].value)), expected_outputs):
            return {}
        return {quantity: lines[quantity] for quantity in FORWARD_QUANTITIES if quantity in lines}


def trace_update(source: NotebookSource, network: NotebookNetwork, inputs: ArrayLike, targets: ArrayLike) -> Trace:
    """Trace one call of `train` on a copy of `network`."""
    trained_network = deepcopy(network)
    # A statement may span several source lines, or be a whole loop.
    statements = {number: statement for statement in source.statements for number in list_line_numbers(statement)}
    events: list[TraceEvent] = []

    def record_event(frame: FrameType, event: str, _: object) -> Any:
        if frame.f_code is not source.network_class.train.__code__:
            return None
        statement = statements.get(frame.f_lineno) if event == "line" else None
        if event == "return" or (statement and not (events and events[-1][0] is statement)):
            events.append((statement, _copy_variables(frame, source)))
        return record_event

    previous_trace_function = sys.gettrace()
    sys.settrace(record_event)
    try:
        trained_network.train(np.array(inputs, dtype=float), np.array(targets, dtype=float))
    finally:
        sys.settrace(previous_trace_function)
    return Trace(_match_lines_to_book(events, source, network), network, trained_network)


def evaluate_expression(expression: ast.expr, variables: Variables) -> Any:
    return eval(ast.unparse(expression), dict(variables))


def is_sigmoid(function: Any) -> bool:
    sums = np.array([[-2.0], [0.5], [3.0]])
    return callable(function) and np.allclose(function(sums), 1 / (1 + np.exp(-sums)))


def _get_assignment_target(statement: ast.stmt) -> ast.expr | None:
    match statement:
        case (
            ast.Assign([ast.Name() | ast.Attribute() as target])
            | ast.AugAssign(ast.Name() | ast.Attribute() as target)
            | ast.AnnAssign(target, value=ast.expr())
        ):
            return target
    return None


def _copy_variables(frame: FrameType, source: NotebookSource) -> Variables:
    mutable_types = np.ndarray, source.network_class
    return frame.f_globals | {
        name: deepcopy(value) if isinstance(value, mutable_types) else value for name, value in frame.f_locals.items()
    }


def _match_lines_to_book(
    events: list[TraceEvent], source: NotebookSource, network: NotebookNetwork
) -> list[TracedLine]:
    hidden_size, input_size = network.wih.shape
    expected_sizes = {name: hidden_size if name.startswith("hidden") else len(network.who) for name in BOOK_CODE}
    expected_sizes |= {"inputs": input_size, "rate": 1, "wih": network.wih.size, "who": network.who.size}
    # Variable name -> quantity. It grows as lines match, so a renamed variable is recognized in later lines.
    quantities = {name: name for name in BOOK_CODE} | {"self.wih": "wih", "self.who": "who"}
    parameter_names = [parameter.arg for parameter in source.train_definition.args.args[1:]]
    quantities |= dict(zip(parameter_names, ["inputs", "targets"], strict=False))
    uses_sigmoid = is_sigmoid(getattr(network, "activation_function", None))
    lines = []
    for (statement, variables_before), (_, variables_after) in pairwise(events):
        assert statement
        target = _get_assignment_target(statement)
        target_name = ast.unparse(target) if target else None
        value = _to_numeric_array(evaluate_expression(target, variables_after) if target else None)
        code = _unparse_renamed(statement.value if isinstance(statement, ast.Assign) else statement, quantities)
        matched = next((quantity for quantity, book_code in BOOK_CODE.items() if book_code == code), None)
        if target_name and matched:
            quantities[target_name] = matched
        quantity = quantities.get(target_name or "")
        if value is None or value.size != expected_sizes.get(quantity or ""):
            quantity = None
        assumes_sigmoid = matched in ("hidden", "outputs", *WEIGHT_MATRICES)
        matches_book = bool(matched and quantity) and (uses_sigmoid or not assumes_sigmoid)
        lines.append(TracedLine(statement, variables_before, target_name, value, quantity, matches_book))
    return lines


def _to_numeric_array(value: object) -> Array | None:
    is_numeric = isinstance(value, np.ndarray | np.number | float | int) and np.asarray(value).dtype.kind in "fiub"
    return require_finite(np.asarray(value)) if is_numeric else None


def _unparse_renamed(tree: ast.AST, new_names: dict[str, str]) -> str:
    renamed_tree = deepcopy(tree)
    for node in ast.walk(renamed_tree):
        if isinstance(node, ast.Name):
            node.id = new_names.get(node.id, node.id)
    return ast.unparse(renamed_tree)
