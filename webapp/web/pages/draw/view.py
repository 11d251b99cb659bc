"""Run the model on the draw page's input, and collect what the templates show."""

from dataclasses import dataclass, replace
from typing import ClassVar

from webapp.datasets.dataset import to_inputs
from webapp.explain.ablation import build_ablation_map
from webapp.explain.neurons import Neuron, parse_neuron
from webapp.models.model import Model
from webapp.models.prediction import Prediction, classify_outputs, predict
from webapp.models.store import DEFAULT_MODEL, load_bundled_model
from webapp.network.layers import Array
from webapp.options import NumberOption
from webapp.preprocessing.normalization import downsample_image
from webapp.room.visibility import WithheldCount
from webapp.translations import N_
from webapp.web.figures.images import to_data_url
from webapp.web.figures.network_diagram import build_network_diagram
from webapp.web.figures.neuron_card import NeuronCard, build_neuron_card
from webapp.web.figures.output_bars import Bar, build_output_bars
from webapp.web.pages.draw import tabs
from webapp.web.pages.draw.input_image import EXAMPLE_STROKES, InputImage, load_input_image
from webapp.web.pages.draw.state import CANVAS_SIZE, DrawState
from webapp.web.visible_models import count_withheld, get_model_or_default, list_model_names


@dataclass(frozen=True)
class DrawView:
    canvas_size: ClassVar = CANVAS_SIZE
    example_strokes: ClassVar = EXAMPLE_STROKES
    default_model_name: ClassVar = DEFAULT_MODEL

    state: DrawState
    model: Model
    # Whether this request named a missing model, so that the form's model selector must be replaced.
    is_model_replaced: bool
    image: InputImage
    # Both have shape (784,): gray levels from 0 to 255, and the same scaled to the network's input range.
    pixels: Array
    inputs: Array
    prediction: Prediction
    bars: list[Bar]
    # A second bundled model's prediction, if `model` reads digits.
    comparison_model_name: str
    comparison: Prediction | None
    layer_number: int | None
    selected_neuron: Neuron | None
    ablated_neurons: list[Neuron]
    # True if the open tab would show weights that reveal withheld drawings.
    withheld: WithheldCount
    tab: tabs.Tab | None
    card: NeuronCard | None

    @property
    def model_names(self) -> list[str]:
        return list_model_names()

    @property
    def room_drawing_url(self) -> str | None:
        return to_data_url(self.image.original) if self.image.is_room_drawing else None

    @property
    def kernel_size(self) -> int:
        """The side of a convnet's first kernel."""
        return len(self.model.network.trainable_layers[0].weights)

    @property
    def toggled_ablation(self) -> list[Neuron]:
        """`ablated_neurons` with `selected_neuron` added or removed."""
        return sorted(set(self.ablated_neurons) ^ ({self.selected_neuron} if self.selected_neuron else set()))


def build_view(state: DrawState) -> DrawView:
    model_name, model, missing_name = get_model_or_default(state.model_name)
    if missing_name:
        state = replace(
            state,
            model_name=model_name,
            missing_model_name=missing_name,
            layer_id="",
            neuron_id="",
            ablated_neuron_ids=(),
        )
    network = model.network
    layer_count = len(network.trainable_layers)
    layer_option = NumberOption("layer", N_("The layer"), 1, layer_count)
    layer_number = layer_option.parse(state.layer_id) if state.layer_id else None
    neuron = parse_neuron(state.neuron_id, network) if state.neuron_id else None
    ablated_neurons = sorted({parse_neuron(neuron_id, network) for neuron_id in state.ablated_neuron_ids})
    ablation_map = build_ablation_map(network, ablated_neurons)

    image = load_input_image(state)
    pixels = downsample_image(image.cropped)
    activations = network.compute_activations(to_inputs(pixels[None]), ablation_map)
    prediction = classify_outputs(model, pixels, activations[-1][0])
    if neuron:
        # An empty input has no bars, but they must agree with a neuron's card when one is open.
        prediction = replace(prediction, outputs=activations[-1][0].tolist())
    bars = build_output_bars(prediction, pinned_index=neuron.number if neuron and neuron.layer == layer_count else None)

    tab: tabs.Tab | None = None
    if state.tab == "network" and layer_number:
        tab = tabs.build_layer_tab(network, activations, layer_number)
    elif state.tab == "network":
        output_indices = [bar.output_index for bar in bars]
        tab = tabs.NetworkTab(build_network_diagram(network, activations, output_indices, neuron, ablated_neurons))
    elif state.tab == "way-in":
        tab = tabs.build_preprocessing_tab(image, pixels, state.pixel_index)
    elif state.tab == "why" and prediction.status != "empty":
        tab = tabs.build_attribution_tab(prediction, activations, ablation_map)
    elif state.tab == "imagine":
        tab = tabs.build_maximization_tab(model, state.page_number)
    card = build_neuron_card(network, activations, neuron) if neuron and state.tab == "network" else None

    comparison_model_name = DEFAULT_MODEL if model_name == "classic" else "classic"
    return DrawView(
        state=state,
        model=model,
        is_model_replaced=bool(missing_name),
        image=image,
        pixels=pixels,
        inputs=activations[0][0],
        prediction=prediction,
        bars=bars,
        comparison_model_name=comparison_model_name,
        comparison=predict(load_bundled_model(comparison_model_name), pixels) if model.reads_digits else None,
        layer_number=layer_number,
        selected_neuron=neuron,
        ablated_neurons=ablated_neurons,
        withheld=count_withheld(model) if card or state.tab in ("why", "imagine") else WithheldCount(),
        tab=tab,
        card=card,
    )
