"""The Learn page's URL fields. Their limits bound the computation that a request can cause."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlencode

import numpy as np

from webapp.datasets.dataset import DIGITS
from webapp.datasets.mnist import Sample, parse_sample
from webapp.errors import InputError
from webapp.explain.learning import small_task, tiny_task
from webapp.explain.learning.digit_task import MAX_EXAMPLES, USER_DIGIT, History
from webapp.options import ChoiceOption, NumberOption
from webapp.translations import N_
from webapp.web.figures.network_snapshot import ValueId
from webapp.web.page_state import PageState, url_field

MAX_HISTORY_LENGTH = 100
MAX_WEIGHT = 99.0

VIEW = ChoiceOption("view", N_("The view"), ("small", "digit", "rule", "race"))
LINE = NumberOption("line", N_("The line"), 0, 999)
UPDATE = NumberOption("update", N_("The update"), 1, 500)
SEED = NumberOption("seed", N_("The seed"), 0, 999_999)
RATE = NumberOption("rate", N_("The learning rate"), 0.001, 100.0)
LABEL = NumberOption("label", N_("The label"), 0, len(DIGITS) - 1)
VALUE = NumberOption("value", N_("A weight"), -MAX_WEIGHT, MAX_WEIGHT)
MOVES = NumberOption("moves", N_("The number of moves"), 0, 200)
EXAMPLE = NumberOption("example", N_("The example"), 0, 1)


def parse_value_id(text: str) -> ValueId | None:
    """Parse a quantity and a flat index, such as "errors.2". Return None for any other text."""
    match = re.fullmatch(r"([a-z_]+)\.([0-9]{1,5})", text)
    return ValueId(match[1], int(match[2])) if match else None


def parse_history(text: str) -> History:
    """Parse text such as "own.100.own": the user's digit, the next 100 MNIST digits, and the user's digit again."""
    entries = text.split(".")
    if all(re.fullmatch("own|[1-9][0-9]{0,3}", entry) for entry in entries):
        history = tuple(USER_DIGIT if entry == "own" else int(entry) for entry in entries)
        if format_history(history):
            return history
    raise InputError(
        N_("The history must be at most %(entries)s entries and %(examples)s examples, such as own.10.own."),
        entries=MAX_HISTORY_LENGTH,
        examples=MAX_EXAMPLES,
    )


def format_history(history: History) -> str:
    """Return the text of the `history` field, or "" if `history` exceeds MAX_HISTORY_LENGTH or MAX_EXAMPLES."""
    if len(history) > MAX_HISTORY_LENGTH or sum(entry or 1 for entry in history) > MAX_EXAMPLES:
        return ""
    return ".".join("own" if entry == USER_DIGIT else str(entry) for entry in history)


def parse_weights(text: str) -> tuple[float, ...]:
    return tuple(map(VALUE.parse, text.split(",")))


def format_weights(weights: Iterable[float]) -> str:
    return ",".join(f"{weight:g}" for weight in np.clip(list(weights), -MAX_WEIGHT, MAX_WEIGHT).round(4))


@dataclass(frozen=True)
class LearnState(PageState):
    view: str = url_field("view", VIEW.parse, "small")
    # The number of lines of `train` that have run. One more than it has is the result of the update.
    line: int = url_field("line", LINE.parse, 0)
    update_number: int = url_field("update", UPDATE.parse, 1)
    seed: int = url_field("seed", SEED.parse, 0)
    # None is the view's default.
    learning_rate: float | None = url_field("rate", RATE.parse, None)
    open_id: ValueId | None = url_field("open", parse_value_id, None)

    sample: Sample | None = url_field("sample", parse_sample, None)
    # Kept as text, because learn-drawing.js compares it with the text that it sent.
    strokes_json: str = url_field("strokes", str, "")
    label: int | None = url_field("label", LABEL.parse, None)
    history: History = url_field("history", parse_history, (USER_DIGIT,), format_history)

    # `weight_index` selects one of `weights`, and `new_weight` replaces it.
    weight_index: int | None = url_field("weight", int, None)
    weights: tuple[float, ...] = url_field("weights", parse_weights, (), format_weights)
    new_weight: float | None = url_field("value", VALUE.parse, None)
    move_count: int = url_field("moves", MOVES.parse, 0)
    last_moved_index: int | None = url_field("moved", int, None)
    example_index: int = url_field("example", EXAMPLE.parse, 0)

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> Self:
        """Also validate the fields whose range depends on the size of the view's network."""
        weight_count = tiny_task.WEIGHT_COUNT if query.get("view") == "race" else small_task.WEIGHT_COUNT
        for name in "weight", "moved":
            NumberOption(name, N_("The weight's number"), 0, weight_count - 1).read_optional(query)
        state = super().from_query(query)
        if len(state.weights) not in (0, weight_count):
            raise InputError(
                N_("This network has %(count)s weights. Give them all, with commas between."), count=weight_count
            )
        return state

    @property
    def first_line(self) -> int | None:
        """The line at which this state starts, or None if its view does not step through the code."""
        return self.line if self.view in ("small", "digit") else None

    @property
    def query_string(self) -> str:
        return urlencode(self.to_query(), safe=",[]")
