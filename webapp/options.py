"""Named, validated values that a user sets in a form, a URL or a command line.

`label` and `help` are marked with N_.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from webapp.errors import InputError, quote_text
from webapp.translations import N_


@dataclass(frozen=True)
class NumberOption[Value: (int, float)]:
    name: str
    label: str
    minimum: Value
    maximum: Value
    help: str = ""

    @property
    def is_integer(self) -> bool:
        return isinstance(self.minimum, int)

    def read_optional(self, values: Mapping[str, str]) -> Value | None:
        text = values.get(self.name, "").strip()
        return self.parse(text) if text else None

    def read(self, values: Mapping[str, str], default: Value) -> Value:
        value = self.read_optional(values)
        return default if value is None else value

    def parse(self, text: str) -> Value:
        try:
            value = type(self.minimum)(text)
            if self.minimum <= value <= self.maximum:
                return value
        except ValueError:
            pass
        message = (
            N_("%(label)s must be a whole number from %(lowest)s to %(highest)s, not %(text)s.")
            if self.is_integer
            else N_("%(label)s must be a number from %(lowest)s to %(highest)s, not %(text)s.")
        )
        raise InputError(message, label=self.label, lowest=self.minimum, highest=self.maximum, text=quote_text(text))


@dataclass(frozen=True)
class ChoiceOption:
    name: str
    label: str
    choices: tuple[str, ...]
    help: str = ""

    def read(self, values: Mapping[str, str], default: str | None = None) -> str:
        """Parse `values[name]`. If it is missing or empty, use `default`, or else the first of `choices`."""
        return self.parse(values.get(self.name) or default or self.choices[0])

    def parse(self, text: str) -> str:
        if text not in self.choices:
            raise InputError(
                N_("%(label)s must be one of %(choices)s, not %(text)s."),
                label=self.label,
                choices=self.choices,
                text=quote_text(text),
            )
        return text
