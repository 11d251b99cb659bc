"""Score an imported digit model on MNIST, and look for the cause of a low score by trying other conventions."""

__lazy_modules__ = ["scipy.optimize"]

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from webapp.datasets.dataset import DIGITS, Dataset, to_inputs
from webapp.datasets.mnist import first_digits, load_mnist
from webapp.errors import Notice
from webapp.models.evaluation import evaluate_on_mnist
from webapp.models.importing.notebook_weights import SAMPLE_COUNT
from webapp.models.model import Model
from webapp.models.model_cache import cache_per_model
from webapp.network.layers import Array, Layer, ReLU, Sigmoid, Softmax, Tanh
from webapp.network.network import Network
from webapp.translations import N_
from webapp.translations.numbers import format_percentage

CHANCE_ACCURACY = 0.25
MIN_EXPLAINED_ACCURACY = 0.4
LOW_ACCURACY = 0.85
GOOD_ACCURACY = 0.95
# Each change of convention must gain this much accuracy to count as a cause.
MIN_GAIN = 0.02

# Each option has a description, except the first: Glassnet's own convention.
SCALINGS: dict[str | None, Callable[[Array], Array]] = {
    None: to_inputs,
    N_("inputs from 0 to 255"): lambda pixels: pixels,
    N_("inputs from −1 to 1"): lambda pixels: pixels / 127.5 - 1,
    N_("inputs standardised to mean 0 and variance 1"): lambda pixels: (pixels - pixels.mean()) / pixels.std(),
    N_("inverted images (dark ink on white)"): lambda pixels: to_inputs(255 - pixels),
}
ORIENTATIONS: dict[str | None, Callable[[Array], Array]] = {
    None: lambda pixels: pixels,
    N_("transposed images (pixels column by column)"): lambda pixels: pixels.reshape(-1, 28, 28).mT.reshape(-1, 784),
}
HIDDEN_ACTIVATIONS: dict[str | None, Layer | None] = {
    None: None,
    N_("a softmax output layer"): Sigmoid(),
    N_("the ReLU activation"): ReLU(),
    N_("the tanh activation"): Tanh(),
}


class Convention(NamedTuple):
    scaling: str | None
    orientation: str | None
    activation: str | None
    # The digit that each output stands for, unless they are in order.
    output_order: tuple[int, ...] | None = None


class Diagnosis(NamedTuple):
    accuracy: float
    causes: list[str | Notice]
    # The test accuracy under the convention that `causes` describes.
    corrected_accuracy: float


def describe_mnist_score(model: Model) -> list[Notice]:
    """Return notes with the measured MNIST accuracy of a digit model and, if that is low, the likely cause."""
    if not model.reads_digits:
        return []
    score = Notice(
        N_("It scores %(accuracy)s on MNIST."), accuracy=format_percentage(evaluate_on_mnist(model).accuracy, 2)
    )
    explanation = explain_low_score(model)
    return [score, explanation] if explanation else [score]


def explain_low_score(model: Model) -> Notice | None:
    diagnosis = _diagnose_model(model)
    if diagnosis.causes:
        message = N_(
            "Likely cause of the low score: it was trained with %(causes)s. Run that way it would score %(accuracy)s, "
            "but Glassnet has not changed it."
        )
        return Notice(message, causes=diagnosis.causes, accuracy=format_percentage(diagnosis.corrected_accuracy, 2))
    if diagnosis.accuracy < CHANCE_ACCURACY:
        return Notice(
            N_(
                "That is close to guessing. Likely cause: the weights are untrained, were trained on other data, "
                "or come from two different training runs."
            )
        )
    if diagnosis.accuracy < LOW_ACCURACY:
        return Notice(N_("Likely cause of the low score: too little training, or training on other data."))
    return None


@cache_per_model
def _diagnose_model(model: Model) -> Diagnosis:
    accuracy = evaluate_on_mnist(model).accuracy
    # Only Glassnet writes convnets, so they follow its conventions.
    if accuracy >= GOOD_ACCURACY or model.is_convnet:
        return Diagnosis(accuracy, [], accuracy)
    convention = _find_best_convention(model)
    test_digits = load_mnist("test")
    corrected_accuracy = float(np.mean(_predict_digits(model, convention, test_digits) == test_digits.labels))
    is_explained = corrected_accuracy >= max(MIN_EXPLAINED_ACCURACY, accuracy + MIN_GAIN)
    return Diagnosis(accuracy, _list_changes(convention) if is_explained else [], corrected_accuracy)


def _find_best_convention(model: Model) -> Convention:
    """Try every convention on a sample. The Hungarian algorithm finds the best order of the outputs for each."""
    sample = first_digits("train", SAMPLE_COUNT)
    accuracies: dict[Convention, float] = {}
    for options in product(SCALINGS, ORIENTATIONS, HIDDEN_ACTIVATIONS):
        convention = Convention(*options)
        confusion = np.zeros((len(DIGITS), len(DIGITS)))
        np.add.at(confusion, (_predict_digits(model, convention, sample), sample.labels), 1 / len(sample))
        outputs, digits = linear_sum_assignment(confusion, maximize=True)
        accuracies[convention] = confusion.trace()
        accuracies[convention._replace(output_order=tuple(digits.tolist()))] = confusion[outputs, digits].sum()
    return max(accuracies, key=lambda convention: accuracies[convention] - MIN_GAIN * len(_list_changes(convention)))


def _predict_digits(model: Model, convention: Convention, dataset: Dataset) -> Array:
    pixels = ORIENTATIONS[convention.orientation](dataset.images.astype(np.float32))
    network = model.network
    if activation := HIDDEN_ACTIVATIONS[convention.activation]:
        # Large sums saturate sigmoid outputs into ties. A softmax keeps their order.
        hidden_layer, output_layer = network.trainable_layers
        network = Network([hidden_layer, activation, output_layer, Softmax()])
    outputs = network.forward(SCALINGS[convention.scaling](pixels))
    indices = outputs[:, : len(DIGITS)].argmax(axis=1)
    return np.array(convention.output_order)[indices] if convention.output_order else indices


def _list_changes(convention: Convention) -> list[str | Notice]:
    options = convention.scaling, convention.orientation, convention.activation
    changes: list[str | Notice] = [option for option in options if option]
    if convention.output_order:
        changes.append(Notice(N_("the output order %(order)s"), order=convention.output_order))
    return changes
