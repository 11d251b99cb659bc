"""The implementations of `Figure`. Each adapts a page's state class and `build_view` function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, override

from webapp.lessons.figure import Fields, Figure
from webapp.training.live.run import Run
from webapp.web.app_state import get_app_state
from webapp.web.lesson_player import get_player
from webapp.web.page_state import PageState
from webapp.web.pages.bits import view as bits_view
from webapp.web.pages.bits.state import BitsState
from webapp.web.pages.data import view as data_view
from webapp.web.pages.data.state import DataState
from webapp.web.pages.draw import view as draw_view
from webapp.web.pages.draw.state import DrawState
from webapp.web.pages.learn import view as learn_view
from webapp.web.pages.learn.state import LearnState
from webapp.web.pages.train.run_view import build_run_view
from webapp.web.pages.train.state import TrainState
from webapp.web.visible_models import get_model


@dataclass(frozen=True)
class PageFigure(Figure):
    state_class: type[PageState]
    build_page_view: Callable[[Any], object]
    # With this URL field and value, the figure consumes one press. Its script receives it as a "lesson:advance" event.
    press_field: tuple[str, str] | None = None
    # Used for a figure without any fields.
    default_fields: Fields | None = None

    def list_url_fields(self) -> list[str]:
        return self.state_class.list_url_fields()

    def validate_fields(self, fields: Fields) -> None:
        # For an unknown model, the page itself would fall back to the default one.
        if "model" in fields:
            get_model(fields["model"])
        self.build_view(fields)

    def get_first_line(self, fields: Fields) -> int | None:
        return None

    def count_presses(self, fields: Fields, last_line: int | None) -> int:
        return 1 if self.press_field and self.press_field in fields.items() else 0

    def build_view(self, fields: Fields) -> object:
        return self.build_page_view(self.state_class.from_query(fields or self.default_fields or {}))


class LearnFigure(PageFigure):
    """In the views that step through code, each line consumes one press."""

    @override
    def get_first_line(self, fields: Fields) -> int | None:
        return LearnState.from_query(fields).first_line

    @override
    def count_presses(self, fields: Fields, last_line: int | None) -> int:
        state = LearnState.from_query(fields)
        if state.first_line is None:
            return super().count_presses(fields, last_line)
        final_line = learn_view.get_last_line(state)
        return (final_line if last_line is None else min(final_line, last_line)) - state.first_line


class TrainFigure(PageFigure):
    """The fields configure a run on MNIST, and the view shows the current step's run."""

    @override
    def list_url_fields(self) -> list[str]:
        return [name for name in super().list_url_fields() if name != "data"]

    @override
    def validate_fields(self, fields: Fields) -> None:
        TrainState.from_query(fields).build_config()

    @override
    def build_view(self, fields: Fields) -> object:
        snapshot = get_player().get_snapshot()
        return self.build_page_view(snapshot.run if snapshot else None)


def start_run(fields: Fields) -> Run:
    state = TrainState.from_query(fields)
    return get_app_state().runs.start(state.build_config(), is_paced=state.is_paced)


FIGURES: dict[str, Figure] = {
    "draw": PageFigure(DrawState, draw_view.build_view, default_fields={"sample": "example"}),
    "bits": PageFigure(BitsState, bits_view.build_view, press_field=("open", "replay")),
    "data": PageFigure(DataState, data_view.build_view, press_field=("guess", "on")),
    "learn": LearnFigure(LearnState, learn_view.build_view, press_field=("view", "rule")),
    "train": TrainFigure(TrainState, build_run_view),
    "join": PageFigure(PageState, lambda state: None),
}
