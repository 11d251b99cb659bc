"""The view models of the draw page's tabs. Each names its template in templates/draw/tabs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np

from webapp.explain.ablation import AblationMap
from webapp.explain.activation_maximization import maximize_activations
from webapp.explain.integrated_gradients import Attribution, compute_attribution
from webapp.explain.neurons import get_layer_outputs, list_neuron_layers
from webapp.models.model import Model
from webapp.models.model_cache import cache_per_model
from webapp.models.prediction import Prediction
from webapp.network.layers import Array
from webapp.network.network import Network
from webapp.preprocessing.normalization import IMAGE_SIZE, PIXEL_COUNT
from webapp.web.figures import images
from webapp.web.figures.geometry import Grid
from webapp.web.figures.network_diagram import Column
from webapp.web.figures.rounding import round_to_total
from webapp.web.pages.draw.input_image import InputImage
from webapp.web.urls import Page, paginate

WINDOW_HEIGHT = 5
WINDOW_WIDTH = 7
MAXIMIZATION_PAGE_SIZE = 12

type Tab = NetworkTab | LayerTab | PreprocessingTab | AttributionTab | MaximizationTab


@dataclass(frozen=True)
class NetworkTab:
    template: ClassVar = "network.html"
    columns: list[Column]


@dataclass(frozen=True)
class LayerTab:
    """Replaces the network diagram while one whole layer is shown."""

    template: ClassVar = "layer.html"
    grid: Grid
    has_feature_maps: bool
    image_url: str


@dataclass(frozen=True)
class PreprocessingTab:
    template: ClassVar = "preprocessing.html"
    original_url: str
    # (left, top, right, bottom) in the original image.
    crop_box: tuple[int, int, int, int] | None
    cropped_url: str
    focus_index: int
    # The rows of pixel indices around `focus_index` whose values are listed.
    window: list[list[int]]


@dataclass(frozen=True)
class AttributionTab:
    template: ClassVar = "attribution.html"
    attribution: Attribution
    # None is the "none" output.
    top_name: str | None
    runner_up_name: str | None
    # The sums of the positive and of the negative pixel scores, rounded so that the table adds up.
    positive_total: float
    negative_total: float


@dataclass(frozen=True)
class MaximizationTab:
    template: ClassVar = "maximization.html"
    # (class name, data URL)
    images: list[tuple[str, str]]
    page: Page


def build_layer_tab(network: Network, activations: list[Array], layer_number: int) -> LayerTab:
    outputs = get_layer_outputs(list_neuron_layers(network)[layer_number - 1], activations)
    grid = Grid.fit_to_box(outputs.shape[-1], 500, 380)
    return LayerTab(grid, outputs.ndim > 1, images.render_activations(outputs, grid.column_count))


def build_preprocessing_tab(image: InputImage, pixels: Array, pixel_index: int | None) -> PreprocessingTab:
    focus_index = int(pixels.argmax()) if pixel_index is None else pixel_index
    top = min(max(focus_index // IMAGE_SIZE - WINDOW_HEIGHT // 2, 0), IMAGE_SIZE - WINDOW_HEIGHT)
    left = min(max(focus_index % IMAGE_SIZE - WINDOW_WIDTH // 2, 0), IMAGE_SIZE - WINDOW_WIDTH)
    indices = np.arange(PIXEL_COUNT).reshape(IMAGE_SIZE, IMAGE_SIZE)
    return PreprocessingTab(
        original_url=images.to_data_url(image.original),
        crop_box=image.original.getbbox() if image.is_centered and not image.preprocessed else None,
        cropped_url=images.to_data_url(image.cropped),
        focus_index=focus_index,
        window=indices[top : top + WINDOW_HEIGHT, left : left + WINDOW_WIDTH].tolist(),
    )


def build_attribution_tab(
    prediction: Prediction, activations: list[Array], ablation_map: AblationMap
) -> AttributionTab:
    model = prediction.model
    # Logits still differ where outputs have underflowed to zero. A sure prediction is not compared with "none".
    logits = activations[-2][0]
    if prediction.status == "sure" and len(model.classes) > 1:
        logits = logits[: len(model.classes)]
    top_index, runner_up_index = (-logits).argsort()[:2].tolist()
    attribution = compute_attribution(model, activations[0][0], top_index, runner_up_index, ablation_map)
    scores, margin, baseline_margin = attribution
    totals = [float(scores.clip(min=0).sum()), float(scores.clip(max=0).sum())]
    rounded_totals = round_to_total(totals, round(margin, 2) - round(baseline_margin, 2))
    names = model.output_names
    return AttributionTab(attribution, names[top_index], names[runner_up_index], *rounded_totals)


def build_maximization_tab(model: Model, page_number: int) -> MaximizationTab:
    page = paginate(len(model.classes), MAXIMIZATION_PAGE_SIZE, page_number)
    return MaximizationTab(_get_page_renderer(page.items)(model), page)


@cache
def _get_page_renderer(items: slice) -> Callable[[Model], list[tuple[str, str]]]:
    """Each page has its own cache, so that a request optimizes at most MAXIMIZATION_PAGE_SIZE images."""

    @cache_per_model
    def render_page(model: Model) -> list[tuple[str, str]]:
        results = maximize_activations(model, range(len(model.classes))[items])
        urls = [images.render_grayscale(255 * inputs / inputs.max()) for inputs in results]
        return list(zip(model.classes[items], urls, strict=True))

    return render_page
