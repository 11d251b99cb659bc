"""A page's state is a frozen dataclass that declares each URL field once, with `url_field`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Self
from urllib.parse import urlencode


class UrlField(NamedTuple):
    name: str
    parse: Callable[[str], Any]
    serialize: Callable[[Any], str]
    is_transient: bool


def url_field[Value](
    name: str,
    parse: Callable[[str], Value],
    default: Value,
    serialize: Callable[[Any], str] = str,
    *,
    is_transient: bool = False,
) -> Value:
    """Declare an attribute that is stored in the URL field `name`. `parse` raises an InputError for invalid text.

    A transient field is read from a request, but is not kept in the address bar, in links or in lesson files.
    """
    return field(default=default, metadata={"url": UrlField(name, parse, serialize, is_transient)})


def split_list(text: str) -> list[str]:
    """Return the non-empty items of a comma-separated field."""
    return [item for item in text.split(",") if item]


@dataclass(frozen=True)
class PageState:
    @classmethod
    def list_url_fields(cls, include_transient: bool = False) -> list[str]:
        declarations = [attribute.metadata["url"] for attribute in fields(cls)]
        return [declaration.name for declaration in declarations if include_transient or not declaration.is_transient]

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> Self:
        """Parse a query string's or a form's fields. A missing or blank one gets its default."""
        values = {}
        for attribute in fields(cls):
            declaration = attribute.metadata["url"]
            if text := query.get(declaration.name, "").strip():
                values[attribute.name] = declaration.parse(text)
        return cls(**values)

    def to_query(self) -> dict[str, str]:
        """Return the URL fields that differ from their defaults, except the transient ones."""
        query = {}
        for attribute in fields(self):
            declaration = attribute.metadata["url"]
            if (value := getattr(self, attribute.name)) != attribute.default and not declaration.is_transient:
                query[declaration.name] = declaration.serialize(value)
        return query

    def to_query_string(self) -> str:
        return urlencode(self.to_query(), safe=",")
