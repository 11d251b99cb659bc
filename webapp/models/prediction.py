"""Turn a network's outputs into a verdict: classification with a reject option."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from webapp.datasets.dataset import to_inputs
from webapp.models.model import Model
from webapp.models.multiple_digits import multiple_digits
from webapp.models.novelty import is_novel
from webapp.network.layers import Array, Softmax
from webapp.preprocessing.normalization import IMAGE_SIZE

# The margin between the two largest outputs that the status "sure" requires.
MIN_SOFTMAX_MARGIN = 0.3
MIN_SIGMOID_MARGIN = 0.25
# Real digits seldom raise the "none of them" output this far, so above it no margin is sufficient.
MAX_NONE_OUTPUT = 0.04
# If every sigmoid output is below this, the verdict is "none of them".
MIN_SIGMOID_OUTPUT = 0.1
# Ink on fewer rows than this is a dot or a dash, and is rejected whatever the outputs are.
MIN_INK_HEIGHT = 6

type Status = Literal["sure", "unsure", "none", "empty"]
# Why the status is "none": the network's own "none" output won, or else the rule that overrode its strongest output.
# "distant" goes with the status "unsure": the drawing is unlike the examples of every class.
type Reason = Literal["none_output", "silent", "flat", "multiple", "distant"]


class Verdict(NamedTuple):
    """The result that is shown and stored. `label` is the top class; a `runner_up` of None is the "none" output."""

    status: Status
    label: str | None = None
    runner_up: str | None = None
    reason: Reason | None = None

    @property
    def is_declined(self) -> bool:
        """Whether the model names no class."""
        return self.status != "sure"

    def is_correct(self, label: str) -> bool:
        """Whether the top class is `label`, even if the model declines. An empty image has no top class."""
        return self.label == label


@dataclass(frozen=True)
class Prediction:
    model: Model
    status: Status
    # One for each class, then one for "none of them" if the network has it.
    outputs: list[float]
    # Indices into `outputs`: the top class, and the largest other output.
    best_index: int | None = None
    runner_up_index: int | None = None
    reason: Reason | None = None

    @property
    def verdict(self) -> Verdict:
        if self.best_index is None or self.runner_up_index is None:
            return Verdict(self.status)
        names = self.model.output_names
        return Verdict(self.status, names[self.best_index], names[self.runner_up_index], self.reason)

    def to_json(self) -> dict[str, object]:
        classes = self.model.classes
        return {
            "status": {"sure": "digit", "none": "not_a_digit"}.get(self.status, self.status),
            "digit": self.best_index if self.status == "sure" and self.model.reads_digits else None,
            "best": self.best_index,
            "label": self.verdict.label,
            "reason": self.reason,
            "scores": self.outputs[: len(classes)],
            "classes": list(classes),
        }


def predict(model: Model, pixels: Array) -> Prediction:
    return classify_outputs(model, pixels, model.network.forward(to_inputs(pixels[None]))[0])


def compute_verdicts(model: Model, images: Array, outputs: Array | None = None) -> list[Verdict]:
    """Return the verdict for each row of `images`. Pass the model's `outputs` for them if they are known."""
    outputs = model.compute_outputs(images) if outputs is None else outputs
    return [classify_outputs(model, image, row).verdict for image, row in zip(images, outputs, strict=True)]


def classify_outputs(model: Model, pixels: Array, outputs: Array, has_multiple_digits: str | None = None) -> Prediction:
    """Pass `has_multiple_digits` if the result of `multiple_digits` is known."""
    values: list[float] = outputs.tolist()
    if not pixels.any():
        return Prediction(model, "empty", [0.0] * len(values))
    best_index = max(range(len(model.classes)), key=values.__getitem__)
    runner_up_index = max((index for index in range(len(values)) if index != best_index), key=values.__getitem__)
    if has_multiple_digits is None:
        has_multiple_digits = multiple_digits(model, pixels, outputs) if model.reads_digits else "no"
    reason: Reason
    if has_multiple_digits == "yes":
        reason = "multiple"
    elif values[runner_up_index] > values[best_index]:
        reason = "none_output"
    elif model.reads_digits and _count_ink_rows(pixels) < MIN_INK_HEIGHT:
        reason = "flat"
    elif not _is_softmax(model) and values[best_index] < MIN_SIGMOID_OUTPUT:
        reason = "silent"
    elif is_novel(model, pixels):
        return Prediction(model, "unsure", values, best_index, runner_up_index, "distant")
    else:
        is_sure = has_multiple_digits == "no" and is_decisive(model, values)
        return Prediction(model, "sure" if is_sure else "unsure", values, best_index, runner_up_index)
    return Prediction(model, "none", values, best_index, runner_up_index, reason)


def is_decisive(model: Model, outputs: list[float]) -> bool:
    """Whether `outputs` alone pass the thresholds on the margin and on the "none of them" output."""
    if model.has_none_output and outputs[-1] > MAX_NONE_OUTPUT:
        return False
    second, first = sorted(outputs)[-2:]
    return first - second >= (MIN_SOFTMAX_MARGIN if _is_softmax(model) else MIN_SIGMOID_MARGIN)


def _is_softmax(model: Model) -> bool:
    return isinstance(model.network.layers[-1], Softmax)


def _count_ink_rows(pixels: Array) -> int:
    return int((pixels.reshape(IMAGE_SIZE, IMAGE_SIZE).max(axis=1) > pixels.max() / 4).sum())
