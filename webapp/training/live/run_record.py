"""The schema of run.json, and its migrations."""

from collections.abc import Callable
from typing import Any

import msgspec

from webapp.errors import IN_FILE_MESSAGE, InputError, Message
from webapp.training.live.run import RUN_FAILED_MESSAGE, RUN_KILLED_MESSAGE, FinalState, NewerRunError, Progress
from webapp.training.loop import DIVERGED_MESSAGE
from webapp.translations import N_

# Format 1 stored a code for the error. The worker could fail on its own, or on loading the pretrained network; the
# server could reject the model that the worker reported.
FORMAT_1_MESSAGES = {
    "diverged": DIVERGED_MESSAGE,
    "run_failed": RUN_FAILED_MESSAGE,
    "run_killed": RUN_KILLED_MESSAGE,
    "in_file": IN_FILE_MESSAGE,
    "model_unreadable": N_("%(name)s cannot be read: %(cause)s."),
    "model_too_large": N_("The model file is larger than %(megabytes)s MB, so it is not one of Glassnet's."),
    "model_damaged": N_("The file is damaged, or is not a Glassnet model (.npz)."),
    "model_layers": N_("The model has layers that Glassnet cannot show."),
    "model_shape": N_("The model's weights have a shape that Glassnet cannot use."),
    "model_outputs": N_("The model does not have an output for each class."),
    "model_classes": N_("The model needs 2 to %(most)s different class names of up to %(length)s characters."),
    "weights_nan": N_("%(name)s holds NaN or infinite values. Train again with a lower learning rate."),
    "weights_unusual": N_("%(name)s does not hold ordinary numbers."),
}


def _replace_error_code(fields: dict[str, Any]) -> dict[str, Any]:
    error = fields["error"]
    return fields | {"error": error and {"message": FORMAT_1_MESSAGES[error[0]], "values": error[1]}}


# Migration N turns the fields of format N into those of format N + 1.
MIGRATIONS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {1: _replace_error_code}
FORMAT_VERSION = len(MIGRATIONS) + 1


class ErrorRecord(msgspec.Struct):
    # In English: it is translated when it is displayed.
    message: Message
    values: dict[str, Any]

    def to_error(self) -> InputError:
        error = InputError(self.message, **self.values)
        # Formatting raises if `values` lacks a placeholder of `message`.
        str(error)
        return error


class RunRecord(msgspec.Struct, rename={"config_record": "recipe", "group_id": "group"}):
    name: str
    config_record: dict[str, Any]
    state: FinalState
    group_id: str | None
    history: list[Progress]
    error: ErrorRecord | None
    version: int = FORMAT_VERSION

    def __post_init__(self) -> None:
        if not isinstance(self.config_record.get("preset"), str) or (self.state == "finished" and not self.history):
            raise ValueError("`recipe` has no preset, or a finished run has an empty `history`")

    def to_json(self) -> bytes:
        return msgspec.json.encode(self, enc_hook=str)

    @classmethod
    def from_json(cls, data: bytes) -> RunRecord:
        fields = msgspec.json.decode(data)
        if fields["version"] > FORMAT_VERSION:
            raise NewerRunError(N_("It is from a later version of Glassnet, and is left as it is."))
        for version in range(fields["version"], FORMAT_VERSION):
            fields = MIGRATIONS[version](fields)
        return msgspec.convert(fields | {"version": FORMAT_VERSION}, cls)
