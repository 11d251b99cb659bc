"""The bar chart of a model's outputs."""

from typing import NamedTuple

from webapp.models.prediction import Prediction

MAX_BARS = 11


class Bar(NamedTuple):
    output_index: int
    # None for the "none" output.
    name: str | None
    # None for an empty input.
    value: float | None
    is_winner: bool


def build_output_bars(prediction: Prediction, max_count: int = MAX_BARS, pinned_index: int | None = None) -> list[Bar]:
    """Return every output in order, or else the largest `max_count` in descending order, including `pinned_index`."""
    values = prediction.outputs
    names = prediction.model.output_names
    indices = list(range(len(values)))
    if len(indices) > max_count:
        indices = sorted(indices, key=lambda index: -values[index])[:max_count]
        if pinned_index is not None and pinned_index not in indices:
            indices[-1] = pinned_index
    # There is no winner for an empty input, or when a rule has overridden the network.
    has_winner = prediction.status != "empty" and prediction.reason in (None, "none_output")
    winner_index = values.index(max(values)) if has_winner else None
    return [
        Bar(index, names[index], values[index] if any(values) else None, index == winner_index) for index in indices
    ]
