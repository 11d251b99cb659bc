"""The view model of the review page."""

from collections import Counter
from dataclasses import dataclass

from webapp.room.drawings import Drawing
from webapp.room.scoreboard import Tile
from webapp.web.app_state import get_app_state
from webapp.web.pages.room.state import ReviewState
from webapp.web.urls import Page, paginate

PAGE_SIZE = 100


@dataclass(frozen=True)
class ReviewView:
    version: str
    tab: str
    count_by_tab: Counter[str]
    page: Page
    model_name: str
    tiles: list[Tile]
    removed_guest_ids: list[int]


def build_review_view(state: ReviewState) -> ReviewView:
    room = get_app_state().room
    # Read first, so that the next poll fetches any concurrent change.
    version = room.get_projector_version()
    drawings = room.drawings.find()
    model_name, model = next(iter(room.activities.get_scored_models().items()))
    tiles = room.scoreboard.build_tiles(model, [drawing for drawing in drawings if _get_tab(drawing) == state.tab])
    page = paginate(len(tiles), PAGE_SIZE, state.page_number)
    return ReviewView(
        version=version,
        tab=state.tab,
        count_by_tab=Counter(map(_get_tab, drawings)),
        page=page,
        model_name=model_name,
        tiles=tiles[page.items],
        removed_guest_ids=room.keys.list_removed_guests(),
    )


def _get_tab(drawing: Drawing) -> str:
    if drawing.state in ("hidden", "removed"):
        return "hidden"
    return "shown" if drawing.state == "approved" and drawing.revealed else "waiting"
