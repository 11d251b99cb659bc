"""Decide which of a file's arrays are wih, who and the biases, and which are left unused."""

from collections.abc import Mapping

import numpy as np

from webapp.errors import InputError
from webapp.models.importing import names
from webapp.network.layers import Array
from webapp.translations import N_


def describe_arrays(arrays: Mapping[str, Array]) -> list[str]:
    return [
        f"{name} ({' × '.join(map(str, array.shape)) or 1})" if array.size else name for name, array in arrays.items()
    ]


def select_weights(arrays: Mapping[str, Array]) -> tuple[str, str]:
    """Return the names of wih and who. wih has 784 weights for each hidden neuron and who 10, so wih is the larger."""
    candidates = [name for name, array in arrays.items() if array.size and not _is_named_bias(name, array)]
    wih_names = [name for name in candidates if names.is_wih_name(name)]
    who_names = [name for name in candidates if names.is_who_name(name)]
    for duplicates in wih_names, who_names:
        if len(duplicates) > 1 and wih_names and who_names:
            message = N_("%(names)s are named as the same matrix. Load one wih and one who at a time.")
            raise InputError(message, names=duplicates)
    if wih_names and who_names:
        candidates = wih_names + who_names
    else:
        candidates = [name for name in candidates if arrays[name].dtype.kind in "fiu"]
    if len(candidates) < 2:
        message = N_(
            "A network needs two weight matrices, wih and who, but one is missing. Found: %(arrays)s. "
            "Choose both files together on the Train page; for --model, keep them in one directory and name them alike."
        )
        raise InputError(message, arrays=describe_arrays(arrays))
    wih_name, who_name, *_ = sorted(candidates, key=lambda name: -arrays[name].size)
    return wih_name, who_name


def select_biases(arrays: Mapping[str, Array], neuron_counts: list[int]) -> list[str | None]:
    """Return the name of the bias for the hidden and for the output layer, given the arrays that are not weights."""
    selected: list[str | None] = [None, None]
    for name, array in arrays.items():
        is_named = _is_named_bias(name, array)
        if not is_named and not (names.is_positional_name(name) and _is_vector(array)):
            continue
        # The name matters only when both layers have 10 neurons.
        order = (1, 0) if is_named and names.is_output_layer_name(name) else (0, 1)
        free_indices = [index for index in order if selected[index] is None and neuron_counts[index] == array.size]
        if free_indices:
            selected[free_indices[0]] = name
        elif is_named:
            message = N_(
                "%(array)s does not fit as a bias: expected one array of %(hidden)s values for the hidden layer, "
                "and one of %(output)s for the output layer."
            )
            raise InputError(
                message, array=describe_arrays({name: array}), hidden=neuron_counts[0], output=neuron_counts[1]
            )
    return selected


def check_no_extra_layer(unused: Mapping[str, Array], hidden_count: int) -> None:
    """A network that has lost a layer computes something else, so a note would not be enough."""
    layers = {name: array for name, array in unused.items() if not _is_vector(array) and hidden_count in array.shape}
    if layers:
        message = N_("Glassnet imports one network with one hidden layer, but there are more matrices: %(arrays)s.")
        raise InputError(message, arrays=describe_arrays(layers))


def _is_vector(array: Array) -> bool:
    return np.squeeze(array).ndim <= 1


def _is_named_bias(name: str, array: Array) -> bool:
    return names.is_bias_name(name) and _is_vector(array) and array.size > 0
