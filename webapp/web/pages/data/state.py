"""The data page's URL fields."""

from dataclasses import dataclass

from webapp.models.store import DEFAULT_MODEL
from webapp.options import ChoiceOption
from webapp.translations import N_
from webapp.web.page_state import PageState, url_field
from webapp.web.urls import PAGE

EXAMPLES_PER_PAGE = 56
MISTAKES_PER_PAGE = 16
TAB = ChoiceOption("view", N_("The view"), ("train", "test", "mistakes"))
PIXEL_FORMAT = ChoiceOption("show", N_("The way to show an example"), ("grid", "raw", "scaled"))
GUESSING = ChoiceOption("guess", N_("Guessing"), ("off", "on"))


@dataclass(frozen=True)
class DataState(PageState):
    tab: str = url_field("view", TAB.parse, "train")
    model_name: str = url_field("model", str, DEFAULT_MODEL)
    # Filters by true and by predicted class. The valid indices depend on the model, so `build_view` checks them.
    label_id: str = url_field("label", str, "")
    predicted_id: str = url_field("answer", str, "")
    page_number: int = url_field("page", PAGE.parse, 1)
    example_name: str = url_field("digit", str, "")
    pixel_format: str = url_field("show", PIXEL_FORMAT.parse, "grid")
    # While the room guesses, every label is hidden except that of `revealed_name`.
    is_guessing: bool = url_field("guess", lambda text: GUESSING.parse(text) == "on", False, lambda _: "on")
    revealed_name: str = url_field("reveal", str, "")
    includes_declined_counts: bool = url_field("declined", bool, False, is_transient=True)

    @property
    def hides_labels(self) -> bool:
        return self.is_guessing and self.tab == "mistakes"

    @property
    def page_size(self) -> int:
        return MISTAKES_PER_PAGE if self.tab == "mistakes" else EXAMPLES_PER_PAGE
