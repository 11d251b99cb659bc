"""Build a digit model from the wih and who of "Make Your Own Neural Network", with any biases."""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from webapp.datasets.dataset import DIGITS, to_inputs
from webapp.datasets.mnist import first_digits
from webapp.errors import InputError, Notice
from webapp.models.importing import roles
from webapp.models.importing.layouts import Layout, list_layouts
from webapp.models.model import Model
from webapp.network.layers import Array, Dense, Sigmoid
from webapp.network.network import Network
from webapp.preprocessing.normalization import PIXEL_COUNT
from webapp.translations import N_

MAX_NEURONS = 3_000
# Choices are made on this many training digits, which leaves the test digits for the score alone.
SAMPLE_COUNT = 1_000
# A less common layout must beat chance, and the common layout, by more than sampling noise.
MIN_LAYOUT_ACCURACY = 0.3
MIN_LAYOUT_GAIN = 0.01


class LoadedModel(NamedTuple):
    model: Model
    # What was reinterpreted or left unused. These are shown to the user, never raised.
    notes: list[Notice]


def build_notebook_model(arrays: Mapping[str, Array]) -> LoadedModel:
    wih_name, who_name = roles.select_weights(arrays)
    others = {name: array for name, array in arrays.items() if name not in (wih_name, who_name)}
    candidates = _list_layout_pairs(arrays, wih_name, who_name)
    neuron_counts = [layout.layer.neuron_count for layout in candidates[0]]
    bias_names = roles.select_biases(others, neuron_counts)
    unused = {name: array for name, array in others.items() if name not in bias_names}
    roles.check_no_extra_layer(unused, neuron_counts[0])

    networks = [_build_network(layouts, bias_names, arrays) for layouts in candidates]
    best_index = _select_network(networks)

    notes = []
    if (wih_name, who_name) != ("wih", "who"):
        notes.append(Notice(N_("wih is read from %(wih)s, and who from %(who)s."), wih=wih_name, who=who_name))
    notes += [note for layout in candidates[best_index] for note in layout.notes]
    if any(bias_names):
        notes.append(Notice(N_("Biases are read from %(names)s."), names=[name for name in bias_names if name]))
    if unused:
        message = N_("Not used, because it is not wih, who or named as a bias: %(arrays)s.")
        notes.append(Notice(message, arrays=roles.describe_arrays(unused)))
    return LoadedModel(Model(networks[best_index], DIGITS), notes)


def to_parameters(name: str, values: Array) -> Array:
    """Check that `values` are finite numbers of a plausible size, and convert them to float32."""
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        raise InputError(
            N_("%(name)s holds NaN or infinite values. Train again with a lower learning rate."), name=name
        )
    if values.dtype.kind not in "fiu" or float(np.abs(values).max()) >= 1e5:
        raise InputError(N_("%(name)s does not hold ordinary numbers."), name=name)
    return values.astype(np.float32)


def _list_layout_pairs(arrays: Mapping[str, Array], wih_name: str, who_name: str) -> list[tuple[Layout, Layout]]:
    wih = to_parameters(wih_name, arrays[wih_name])
    who = to_parameters(who_name, arrays[who_name])
    pairs: list[tuple[Layout, Layout]] = []
    # With a bias column, a hidden neuron has one value more than it has inputs.
    for hidden_count in {wih.size // PIXEL_COUNT, wih.size // (PIXEL_COUNT + 1)}:
        if 0 < hidden_count <= MAX_NEURONS:
            wih_layouts = list_layouts(wih_name, wih, hidden_count, PIXEL_COUNT)
            who_layouts = list_layouts(who_name, who, len(DIGITS), hidden_count)
            pairs = pairs or list(product(wih_layouts, who_layouts))
    if not pairs:
        raise InputError(
            N_(
                "The shapes do not fit: %(arrays)s. "
                "A digit network needs hidden × 784 for wih and 10 × hidden for who, "
                "with at most %(most)s hidden neurons."
            ),
            arrays=roles.describe_arrays(arrays)[:10],
            most=MAX_NEURONS,
        )
    return pairs


def _build_network(
    layouts: tuple[Layout, Layout], bias_names: list[str | None], arrays: Mapping[str, Array]
) -> Network:
    network = Network([])
    for layout, bias_name in zip(layouts, bias_names, strict=True):
        bias = layout.layer.bias
        if bias_name and bias is not None:
            raise InputError(N_("%(name)s is a bias for a matrix that already has a bias column."), name=bias_name)
        if bias_name:
            bias = to_parameters(bias_name, arrays[bias_name]).ravel()
        network.layers += [Dense(np.ascontiguousarray(layout.layer.weights), bias), Sigmoid()]
    return network


def _select_network(networks: list[Network]) -> int:
    """Where the shapes allow several layouts, return the index of the one with the best accuracy on a sample."""
    if len(networks) == 1:
        return 0
    sample = first_digits("train", SAMPLE_COUNT)
    inputs = to_inputs(sample.images)
    accuracies = [np.mean(network.forward(inputs).argmax(axis=1) == sample.labels) for network in networks]
    best_index = int(np.argmax(accuracies))
    return best_index if accuracies[best_index] > max(accuracies[0] + MIN_LAYOUT_GAIN, MIN_LAYOUT_ACCURACY) else 0
