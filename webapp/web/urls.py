"""Pagination and query strings."""

from collections.abc import Mapping
from math import ceil
from typing import NamedTuple
from urllib.parse import urlencode

from webapp.options import NumberOption
from webapp.translations import N_

PAGE = NumberOption("page", N_("The page"), 1, 10_000)


class Page(NamedTuple):
    """`number` counts from 1. The previous and next numbers wrap around."""

    number: int
    page_count: int
    items: slice

    @property
    def previous_number(self) -> int:
        return (self.number - 2) % self.page_count + 1

    @property
    def next_number(self) -> int:
        return self.number % self.page_count + 1


def paginate(item_count: int, page_size: int, page_number: int) -> Page:
    """Clamp `page_number` to the last page, because a list may have shrunk since its link was made."""
    page_count = max(1, ceil(item_count / page_size))
    number = min(page_number, page_count)
    return Page(number, page_count, slice((number - 1) * page_size, number * page_size))


def encode_query(fields: Mapping[str, object]) -> str:
    """Return a query string without the `fields` whose value is None."""
    return urlencode({name: value for name, value in fields.items() if value is not None})
