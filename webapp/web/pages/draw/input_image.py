"""Load the draw page's input, which is strokes, a picture or a sample, and expose each stage of its preprocessing."""

import base64
import re
from dataclasses import dataclass
from functools import cached_property

from flask import g
from PIL import Image, ImageOps

from webapp.datasets.mnist import Sample, parse_sample
from webapp.errors import InputError
from webapp.network.layers import Array
from webapp.preprocessing.normalization import IMAGE_SIZE, crop_to_center_of_mass
from webapp.preprocessing.photos.image_file import WORKING_SIZE, open_picture
from webapp.preprocessing.pipeline import normalize_ink
from webapp.preprocessing.rasterize import Strokes, rasterize_fitted, rasterize_unscaled
from webapp.preprocessing.strokes import load_strokes
from webapp.translations import N_
from webapp.web.app_state import get_app_state
from webapp.web.http_error import HttpError
from webapp.web.pages.data.examples import ExampleProvider
from webapp.web.pages.draw.state import CANVAS_SIZE, DrawState

# The sample "example", which is shown until a visitor draws.
EXAMPLE_STROKES = (
    "[[[300,260],[350,195],[425,160],[510,152],[590,175],[645,225],[660,295],[630,365],[560,425],[455,470],"
    "[555,478],[640,520],[695,590],[705,675],[670,760],[595,822],[495,850],[395,840],[320,800],[280,750]]]"
)
# A link names an attendee's drawing by id, so that a wipe leaves no drawing in the browser's history.
ROOM_DRAWING_PATTERN = re.compile("drawing-([0-9]{1,12})")
RUN_EXAMPLE_PATTERN = re.compile("run-([0-9]{1,12})-(.+)")


@dataclass(frozen=True)
class InputImage:
    """The input is `preprocessed` if that is set, otherwise `picture`, otherwise `strokes`."""

    is_centered: bool
    strokes: Strokes
    # The ink that was extracted from an uploaded picture.
    picture: Image.Image | None
    # A dataset example, already 28×28 and centered.
    preprocessed: Image.Image | None
    mnist_sample: Sample | None
    is_room_drawing: bool

    @cached_property
    def original(self) -> Image.Image:
        if self.preprocessed:
            return self.preprocessed
        if self.picture:
            return ImageOps.pad(self.picture, (max(self.picture.size),) * 2)
        return rasterize_unscaled(self.strokes, CANVAS_SIZE)

    @cached_property
    def cropped(self) -> Image.Image:
        """The square image that is downsampled to 28×28."""
        if self.preprocessed or not self.is_centered:
            return self.original
        return crop_to_center_of_mass(normalize_ink(self.picture) if self.picture else rasterize_fitted(self.strokes))


def load_input_image(state: DrawState) -> InputImage:
    """`state.sample_name` is empty, "example", or a name such as "drawing-12", "run-5-test-3" or "test-3"."""
    strokes_json = state.strokes_json
    mnist_sample = None
    pixels = None
    if state.sample_name == "example":
        strokes_json = EXAMPLE_STROKES
    elif match := ROOM_DRAWING_PATTERN.fullmatch(state.sample_name):
        _require_presenter()
        strokes_json = get_app_state().room.drawings.get_strokes(int(match[1]))
    elif match := RUN_EXAMPLE_PATTERN.fullmatch(state.sample_name):
        _require_presenter()
        pixels = _load_run_example(int(match[1]), match[2])
    elif state.sample_name:
        mnist_sample = parse_sample(state.sample_name)
        pixels = mnist_sample.image

    preprocessed = None if pixels is None else Image.fromarray(pixels.reshape(IMAGE_SIZE, IMAGE_SIZE))
    if state.pixels_url and not preprocessed:
        preprocessed = _decode_data_url(state.pixels_url).resize((IMAGE_SIZE, IMAGE_SIZE))
    return InputImage(
        is_centered=state.is_centered,
        strokes=load_strokes(strokes_json),
        picture=_decode_data_url(state.picture_url) if state.picture_url else None,
        preprocessed=preprocessed,
        mnist_sample=mnist_sample,
        is_room_drawing=state.sample_name.startswith("drawing-"),
    )


def _load_run_example(run_id: int, example_name: str) -> Array:
    app_state = get_app_state()
    run = app_state.runs.get(run_id)
    provider = ExampleProvider(app_state.models.get(run.name), run) if run and run.results.held_out else None
    example = provider.find_visible_example(example_name) if provider else None
    if example is None:
        raise InputError(N_("That example cannot be shown. It is covered or hidden, or its run has been deleted."))
    return example.image


def _require_presenter() -> None:
    if not g.is_presenter:
        raise HttpError(403, N_("Only the presenter can open a drawing that someone has sent."))


def _decode_data_url(data_url: str) -> Image.Image:
    try:
        data = base64.b64decode(data_url.partition(",")[2])
    except ValueError:
        raise InputError(N_("The picture got damaged on its way. Choose it again.")) from None
    return open_picture(data, max_pixels=WORKING_SIZE**2).convert("L")
