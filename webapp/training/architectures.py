"""The architecture registry: for each name, a function that builds its layers with random weights."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from webapp.network.convolution import Convolution, Flatten, MaxPool, Unflatten
from webapp.network.layers import ACTIVATIONS, Dense, Layer, Sigmoid, Softmax
from webapp.network.network import Network
from webapp.preprocessing.normalization import PIXEL_COUNT
from webapp.training.config import TrainingConfig

# He initialization: about the square root of 2.
RELU_GAIN = 1.4

# Takes the config, the number of classes and the source of the random weights.
type LayerBuilder = Callable[[TrainingConfig, int, np.random.Generator], list[Layer]]


@dataclass(frozen=True)
class Architecture:
    build_layers: LayerBuilder
    is_convolutional: bool = False
    # The layers are only a classifier head, for the features of the frozen sketch network.
    is_pretrained: bool = False
    # The default hidden size is the number of classes.
    has_neuron_per_class: bool = False


def get_architecture(config: TrainingConfig) -> Architecture:
    return ARCHITECTURES[config.network.architecture]


def initialize_network(config: TrainingConfig, class_count: int) -> Network:
    return Network(get_architecture(config).build_layers(config, class_count, np.random.default_rng(config.seed)))


def build_convolutional_base(activation: Callable[[], Layer], rng: np.random.Generator) -> list[Layer]:
    """Return layers that map (batch, 784) inputs to (batch, 4, 4, 96) feature maps."""
    # Max pooling commutes with a monotonic activation, and pooling first leaves a quarter of the values.
    return [
        Unflatten(),
        *(Convolution.initialize_random(rng, 5, 5, 1, 32, gain=RELU_GAIN), MaxPool(), activation()),
        *(Convolution.initialize_random(rng, 3, 3, 32, 64, gain=RELU_GAIN), activation()),
        *(Convolution.initialize_random(rng, 3, 3, 64, 96, gain=RELU_GAIN), MaxPool(), activation()),
    ]


def _build_notebook_layers(config: TrainingConfig, class_count: int, rng: np.random.Generator) -> list[Layer]:
    """Two dense layers without biases, and sigmoid outputs."""
    hidden = Dense.initialize_random(rng, PIXEL_COUNT, config.network.hidden_size)
    output = Dense.initialize_random(rng, config.network.hidden_size, class_count)
    return [Dense(hidden.weights), ACTIVATIONS[config.network.activation](), Dense(output.weights), Sigmoid()]


def _build_dense_layers(config: TrainingConfig, class_count: int, rng: np.random.Generator) -> list[Layer]:
    """A multilayer perceptron with one hidden layer, biases and softmax outputs."""
    output_layers = _build_output_layers(config, class_count, rng)
    return [Dense.initialize_random(rng, PIXEL_COUNT, config.network.hidden_size), *output_layers]


def _build_convnet_layers(config: TrainingConfig, class_count: int, rng: np.random.Generator) -> list[Layer]:
    activation = ACTIVATIONS[config.network.activation]
    output_layers = _build_output_layers(config, class_count, rng)
    return [
        *build_convolutional_base(activation, rng),
        *(Convolution.initialize_random(rng, 3, 3, 96, 192, gain=RELU_GAIN), activation()),
        Flatten(),
        Dense.initialize_random(rng, 2 * 2 * 192, config.network.hidden_size),
        *output_layers,
    ]


def _build_output_layers(config: TrainingConfig, class_count: int, rng: np.random.Generator) -> list[Layer]:
    # Scribbles are labeled "none of them", which needs one more output.
    output_size = class_count + bool(config.data.scribble_ratio)
    output = Dense.initialize_random(rng, config.network.hidden_size, output_size)
    return [ACTIVATIONS[config.network.activation](), output, Softmax()]


def _build_template_layers(config: TrainingConfig, class_count: int, rng: np.random.Generator) -> list[Layer]:
    """A multilayer perceptron in which each hidden neuron's weights converge to a template of one class."""
    # The gain is small so that the learned templates soon dominate the random weights.
    hidden = Dense.initialize_random(rng, PIXEL_COUNT, config.network.hidden_size, gain=0.05)
    output = Dense.initialize_random(rng, config.network.hidden_size, class_count, gain=0.05)
    # Without one large initial weight to a single output, a neuron would learn a mixture of several classes.
    neurons = np.arange(config.network.hidden_size)
    output.weights[neurons, neurons % class_count] += 1
    return [hidden, ACTIVATIONS[config.network.activation](), output, Softmax()]


def _build_head_layers(config: TrainingConfig, class_count: int, rng: np.random.Generator) -> list[Layer]:
    return [Dense.initialize_random(rng, config.network.hidden_size, class_count, gain=0.1), Softmax()]


ARCHITECTURES = {
    "notebook": Architecture(_build_notebook_layers),
    "dense": Architecture(_build_dense_layers),
    "convnet": Architecture(_build_convnet_layers, is_convolutional=True),
    "templates": Architecture(_build_template_layers, has_neuron_per_class=True),
    "pretrained": Architecture(_build_head_layers, is_pretrained=True),
}
