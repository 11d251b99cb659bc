"""The interface between the player and the pages that a step can show. `webapp.web` implements it."""

from collections.abc import Mapping
from typing import Protocol

type Fields = Mapping[str, str]


class Figure(Protocol):
    """One kind of figure. `fields` are the URL fields of a step's `figure`."""

    def list_url_fields(self) -> list[str]: ...

    def validate_fields(self, fields: Fields) -> None:
        """Raise an InputError if the figure cannot be shown with `fields`."""

    def get_first_line(self, fields: Fields) -> int | None:
        """Return the line of code that the figure starts at, or None if it does not step through code."""

    def count_presses(self, fields: Fields, last_line: int | None) -> int:
        """Return how many presses of Next the figure consumes before the lesson moves on."""

    def build_view(self, fields: Fields) -> object:
        """Return the view model for the figure's template."""
