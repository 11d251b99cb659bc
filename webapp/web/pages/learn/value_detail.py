"""The panel that shows how the open value was computed."""

import ast
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from webapp.explain.learning.arithmetic import Call, Factor, Sum, Term, expand_arithmetic, round_sum
from webapp.explain.learning.notebook_source import NotebookNetwork
from webapp.explain.learning.tracing import TracedLine
from webapp.network.layers import Array
from webapp.web.figures.network_snapshot import ValueId


class ValueDetail(NamedTuple):
    id: ValueId
    number: float
    # The line that computed it. A weight that this update has not changed yet has none.
    code: str | None = None
    arithmetic: Sum | Call | None = None


def build_value_detail(
    value_id: ValueId | None,
    values: Mapping[str, Array],
    assignments: Mapping[str, TracedLine],
    loss_errors: Sequence[Array],
) -> ValueDetail | None:
    """Return None if `value_id` is not in `values`, as after stepping back.

    `loss_errors` holds the error vector of each element of `values["loss"]`.
    """
    if not value_id or value_id.quantity not in values or value_id.flat_index >= values[value_id.quantity].size:
        return None
    quantity, index = value_id
    number = float(values[quantity].flat[index])
    if quantity == "loss":
        errors = [Factor("", Decimal(error)) for error in loss_errors[index].tolist()]
        terms = [Term([Factor("", Decimal("0.5")), error, error]) for error in errors]
        return ValueDetail(value_id, number, arithmetic=round_sum(terms, number, 3))
    if line := assignments.get(quantity):
        return ValueDetail(value_id, number, ast.unparse(line.statement), expand_arithmetic(line, index))
    return ValueDetail(value_id, number)


def collect_values(assignments: Mapping[str, TracedLine], network: NotebookNetwork) -> dict[str, Array]:
    """Return the values for a NetworkSnapshot. A weight matrix without an assignment comes from `network`."""
    values = {quantity: line.value.ravel() for quantity, line in assignments.items() if line.value is not None}
    matrices = {"wih": network.wih, "who": network.who}
    return values | {name: values.get(name, matrix).reshape(matrix.shape) for name, matrix in matrices.items()}
