"""The draw page's URL fields."""

from dataclasses import dataclass

from webapp.models.store import DEFAULT_MODEL
from webapp.options import ChoiceOption, NumberOption
from webapp.preprocessing.normalization import PIXEL_COUNT
from webapp.translations import N_
from webapp.web.page_state import PageState, split_list, url_field
from webapp.web.urls import PAGE

# The canvas reports points on a square of this size, whatever its size on the screen.
CANVAS_SIZE = 1000
TAB = ChoiceOption("view", N_("The view"), ("network", "way-in", "why", "imagine", "closed"))
CENTERING = ChoiceOption("centre", N_("Centring"), ("on", "off"))
PIXEL = NumberOption("pixel", N_("The pixel"), 0, PIXEL_COUNT - 1)


@dataclass(frozen=True)
class DrawState(PageState):
    model_name: str = url_field("model", str, DEFAULT_MODEL)
    sample_name: str = url_field("sample", str, "")
    tab: str = url_field("view", TAB.parse, "network")
    is_centered: bool = url_field("centre", lambda text: CENTERING.parse(text) == "on", True, lambda _: "off")
    pixel_index: int | None = url_field("pixel", PIXEL.parse, None)
    # Which ids are valid depends on the model, so `build_view` checks them.
    layer_id: str = url_field("layer", str, "")
    neuron_id: str = url_field("neuron", str, "")
    ablated_neuron_ids: tuple[str, ...] = url_field("off", lambda text: tuple(split_list(text)), (), ",".join)
    page_number: int = url_field("page", PAGE.parse, 1)
    # The data URL of a 28×28 image that needs no preprocessing.
    pixels_url: str = url_field("pixels", str, "")
    strokes_json: str = url_field("strokes", str, "")
    # The data URL that `upload_picture` returned. The form resends it, so that a photo is processed only once.
    picture_url: str = url_field("picture", str, "", is_transient=True)
    # A model that an earlier request could not find. The form resends it, so that the notice stays.
    missing_model_name: str = url_field("gone", str, "", is_transient=True)
