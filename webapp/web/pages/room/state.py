"""The URL fields of the Room page and of its review page."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from webapp.options import ChoiceOption, NumberOption
from webapp.translations import N_
from webapp.web.page_state import PageState, url_field

REVIEW_TAB = ChoiceOption("show", N_("The list"), ("waiting", "shown", "hidden"))
REVIEW_PAGE = NumberOption("page", N_("The page"), 1, 1_000)


@dataclass(frozen=True)
class RoomState(PageState):
    shows_phone: bool = url_field("draw", bool, False)
    is_link_replaced: bool = url_field("replaced", bool, False)
    guest_origin: str = url_field("address", str, "")

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> Self:
        """`draw` and `replaced` are flags: they are true if present, even without a value."""
        return cls("draw" in query, "replaced" in query, query.get("address", ""))


@dataclass(frozen=True)
class ReviewState(PageState):
    tab: str = url_field("show", REVIEW_TAB.parse, "waiting")
    page_number: int = url_field("page", REVIEW_PAGE.parse, 1)
