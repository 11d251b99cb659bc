"""An activity's settings: what a lesson file or the presenter's form chooses before it starts."""

import json
from collections.abc import Mapping
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import asdict

from webapp.errors import InputError, quote_text
from webapp.translations import N_

TYPE_MESSAGES = {
    str: N_("“%(name)s” must be text in quotation marks, as in: %(name)s = %(example)s"),
    int: N_("“%(name)s” must be a whole number without quotation marks, as in: %(name)s = %(example)s"),
    list: N_("“%(name)s” must be a list in square brackets, even of one item, as in: %(name)s = %(example)s"),
}
# The example in a type message, for each setting whose default is empty.
EXAMPLE_VALUES = {
    "answer": 2,
    "ask": [1, 7],
    "choices": ["Yes", "No"],
    "classes": ["cat", "fish"],
    "models": ["classic"],
    "prompt": "Draw a 7",
    "question": "Will it read this 7?",
    "samples": ["test-8"],
}


class Settings(Struct, frozen=True):
    """Each field is a `str`, `int` or `list[str]` with a default. Its name is its key in lesson files and forms."""

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Raise an InputError for an unknown key or an invalid value. List items become strings: `ask = [7]` works."""
        defaults = asdict(cls())
        parsed: dict[str, Any] = {}
        for name, value in values.items():
            if name not in defaults:
                raise InputError(
                    N_("This activity has no setting %(name)s. It has %(choices)s."),
                    name=quote_text(name),
                    choices=list(defaults),
                )
            if type(value) is not type(defaults[name]):
                example = json.dumps(EXAMPLE_VALUES.get(name, defaults[name]))
                raise InputError(TYPE_MESSAGES[type(defaults[name])], name=name, example=example)
            parsed[name] = list(map(str, value)) if isinstance(value, list) else value
        return cls(**parsed).validate()

    def validate(self) -> Self:
        """Return a normalized copy, or raise an InputError. Stored settings are not validated again."""
        return self
