"""The view models of the Room page."""

from dataclasses import dataclass

from webapp.errors import Notice
from webapp.room.drawings import DIGIT_COLLECTION, FOOLING_COLLECTION, OWN_COLLECTION, DrawingStore
from webapp.translations import N_
from webapp.web.app_state import get_app_state
from webapp.web.pages.play import view as play_view
from webapp.web.pages.room.activity_view import ControlsView, ProjectorView, build_controls_view, build_projector_view
from webapp.web.pages.room.join_info import JoinInfo, build_join_info
from webapp.web.pages.room.state import RoomState

COLLECTION_TITLES = {DIGIT_COLLECTION: N_("Digits only"), OWN_COLLECTION: N_("Own things only")}


@dataclass(frozen=True)
class ExportOption:
    title: str
    # None exports every collection.
    collection: str | None
    has_csv: bool


@dataclass(frozen=True)
class LiveView:
    """The parts of the page that its poll updates."""

    projector: ProjectorView
    controls: ControlsView
    join_info: JoinInfo | None
    export_options: list[ExportOption]


@dataclass(frozen=True)
class RoomView:
    live: LiveView
    # Set if the presenter plays on the laptop.
    phone: play_view.PlayView | None
    is_link_replaced: bool
    last_classes: list[str]
    damaged_file_names: list[str]
    damaged_run_notices: list[Notice]


def build_view(state: RoomState) -> RoomView:
    room = get_app_state().room
    live = build_live_view()
    return RoomView(
        live=live,
        phone=play_view.build_view() if state.shows_phone or not live.join_info else None,
        is_link_replaced=state.is_link_replaced,
        last_classes=room.activities.get_last_classes(),
        damaged_file_names=[path.name for path in room.database.damaged_files],
        damaged_run_notices=[run.message for run in room.runs.skipped if run.is_damaged],
    )


def build_live_view() -> LiveView:
    room = get_app_state().room
    # The projector's view comes first and reads the version, so that the next poll fetches any concurrent change.
    return LiveView(
        build_projector_view(room), build_controls_view(room), build_join_info(), _list_export_options(room.drawings)
    )


def _list_export_options(drawings: DrawingStore) -> list[ExportOption]:
    """Offer all drawings, and each collection that is a non-empty proper subset of them."""
    if not (total_count := drawings.count()):
        return []
    labels = drawings.count_labels(state="approved")
    labels -= drawings.count_labels(state="approved", collection=FOOLING_COLLECTION)
    return [ExportOption(N_("All drawings"), None, bool(labels))] + [
        ExportOption(title, collection, bool(drawings.count_labels(state="approved", collection=collection)))
        for collection, title in COLLECTION_TITLES.items()
        if 0 < drawings.count(collection=collection) < total_count
    ]
