"""The model file format: an .npz of parameter arrays and one JSON record. Nothing in it is executed or unpickled."""

import io
import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from webapp.datasets.dataset import DIGITS, MAX_CLASS_NAME_LENGTH, MAX_CLASSES
from webapp.errors import IN_FILE_MESSAGE, InputError, add_error_context, convert_os_errors
from webapp.models.atomic import check_writable, remove_partial_files, write_atomically
from webapp.models.importing.array_files import (
    UNSUPPORTED_FORMAT_MESSAGE,
    convert_parse_errors,
    index_by_name,
    read_arrays,
    read_file,
)
from webapp.models.importing.notebook_weights import MAX_NEURONS, LoadedModel, build_notebook_model, to_parameters
from webapp.models.model import FEATURE_COUNT, Centroids, Model
from webapp.network.convolution import Convolution, Flatten, MaxPool, Unflatten
from webapp.network.layers import ACTIVATIONS, Array, Dense, Layer, Softmax
from webapp.network.network import Network
from webapp.preprocessing.normalization import PIXEL_COUNT
from webapp.translations import N_

FORMAT = "glassnet-model"
MAX_CHANNELS = 256

# Migration N converts the JSON record of format N to that of format N + 1.
MIGRATIONS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {
    1: lambda fields: fields | {"classes": list(DIGITS)},
    2: lambda fields: fields | {"max_distance": None},
}
FORMAT_VERSION = len(MIGRATIONS) + 1

_LAYER_CLASSES: dict[str, type[Layer]] = ACTIVATIONS | {
    cls.__name__.lower(): cls for cls in (Dense, Convolution, MaxPool, Unflatten, Flatten, Softmax)
}
_ACTIVATION = f"({'|'.join(ACTIVATIONS)})"
_CONVOLUTIONS = rf"unflatten (convolution (maxpool )?{_ACTIVATION} ){{1,6}}flatten "
_ARCHITECTURE = re.compile(rf"({_CONVOLUTIONS})?dense {_ACTIVATION} dense (sigmoid|softmax)")

INVALID_SHAPE_MESSAGE = N_("%(name)s has shape %(shape)s, which does not fit the model.")
SAVE_FAILED_MESSAGE = N_("The model cannot be saved in %(folder)s: %(cause)s.")


class ModelRecord(msgspec.Struct):
    """The schema of the JSON record in the newest format."""

    format: str
    version: int
    # The lowercase class name of each layer.
    architecture: list[str]
    # Biases are optional, so without this list a missing one would go unnoticed.
    arrays: list[str]
    classes: tuple[str, ...]
    recipe: dict[str, Any]
    scores: dict[str, float]
    # The novelty threshold. None if the file has no array "centroids".
    max_distance: float | None


def to_bytes(model: Model) -> bytes:
    arrays = _collect_arrays(model)
    record = ModelRecord(
        format=FORMAT,
        version=FORMAT_VERSION,
        architecture=[type(layer).__name__.lower() for layer in model.network.layers],
        arrays=list(arrays),
        classes=model.classes,
        recipe=model.metadata,
        scores=model.scores,
        max_distance=model.centroids.max_distance if model.centroids else None,
    )
    buffer = io.BytesIO()
    # The json module round-trips NaN, which msgspec would write as null.
    np.savez(buffer, record=json.dumps(msgspec.structs.asdict(record)), **arrays)
    return buffer.getvalue()


def from_bytes(data: bytes) -> Model:
    """For .npz files that Glassnet wrote. A user's files go through `loading`, which keeps the notes."""
    return from_arrays(index_by_name(read_arrays(".npz", data))).model


def from_arrays(arrays: Mapping[str, Array]) -> LoadedModel:
    """Without a record, `arrays` are taken as the weights of the book's network."""
    if "record" not in arrays or arrays["record"].dtype.kind != "U":
        return build_notebook_model(arrays)
    with convert_parse_errors():
        model = _build_model(_parse_record(arrays["record"].item()), arrays)
    if unused_names := sorted(arrays.keys() - _collect_arrays(model).keys() - {"record"}):
        raise InputError(N_("These arrays belong to no layer of the Glassnet model: %(names)s."), names=unused_names)
    return LoadedModel(model, [])


def load_model(path: Path) -> Model:
    data = read_file(path)
    with add_error_context(IN_FILE_MESSAGE, name=path.name):
        return from_bytes(data)


def save_model(model: Model, path: Path) -> None:
    with convert_os_errors(SAVE_FAILED_MESSAGE, folder=path.parent):
        write_atomically(path, to_bytes(model))


def check_can_save(path: Path) -> None:
    """Raise the error that `save_model` would, so that it comes before a long training run."""
    remove_partial_files(path.parent)
    with convert_os_errors(SAVE_FAILED_MESSAGE, folder=path.parent):
        check_writable(path.parent)
        if path.is_dir():
            raise InputError(N_("%(path)s is a folder. Name a file, such as model.npz."), path=path)


def _collect_arrays(model: Model) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for index, layer in enumerate(model.network.layers):
        if isinstance(layer, Dense):
            arrays |= zip((f"weights_{index}", f"bias_{index}"), layer.parameters, strict=False)
    if model.centroids:
        arrays["centroids"] = model.centroids.vectors
    return arrays


def _parse_record(text: str) -> ModelRecord:
    fields = json.loads(text)
    if fields.get("format") != FORMAT:
        raise InputError(UNSUPPORTED_FORMAT_MESSAGE)
    if fields["version"] > FORMAT_VERSION:
        raise InputError(
            N_("The model is in format %(version)s; this Glassnet reads up to %(newest)s. Update it."),
            version=fields["version"],
            newest=FORMAT_VERSION,
        )
    for version in range(fields["version"], FORMAT_VERSION):
        fields = MIGRATIONS[version](fields)
    return msgspec.convert(fields, ModelRecord)


def _build_model(record: ModelRecord, arrays: Mapping[str, Array]) -> Model:
    if not _ARCHITECTURE.fullmatch(" ".join(record.architecture)):
        raise InputError(N_("The model has layers that Glassnet cannot show."))
    _check_classes(record.classes)
    arrays = {name: to_parameters(name, arrays[name]) for name in record.arrays}
    network = Network([_build_layer(name, index, arrays) for index, name in enumerate(record.architecture)])
    # A forward pass also verifies that the shapes of consecutive layers match.
    output_count = network.forward(np.ones((2, PIXEL_COUNT), np.float32)).shape[1]
    if output_count - len(record.classes) not in (0, 1):
        raise InputError(N_("The model does not have an output for each class."))
    centroids = None if record.max_distance is None else Centroids(arrays["centroids"], record.max_distance)
    if centroids and centroids.vectors.shape != (len(record.classes), FEATURE_COUNT):
        raise InputError(INVALID_SHAPE_MESSAGE, name="centroids", shape=str(centroids.vectors.shape))
    return Model(network, record.classes, record.recipe, record.scores, centroids)


def _check_classes(names: tuple[str, ...]) -> None:
    # encode() raises for a lone surrogate, which no page could display.
    are_valid = all(name.encode() and len(name) <= MAX_CLASS_NAME_LENGTH for name in names)
    if not are_valid or not 2 <= len(set(names)) == len(names) <= MAX_CLASSES:
        raise InputError(
            N_("The model needs 2 to %(most)s different class names of up to %(length)s characters."),
            most=MAX_CLASSES,
            length=MAX_CLASS_NAME_LENGTH,
        )


def _build_layer(name: str, index: int, arrays: Mapping[str, Array]) -> Layer:
    layer_class = _LAYER_CLASSES[name]
    if not issubclass(layer_class, Dense):
        return layer_class()
    weights = arrays[f"weights_{index}"]
    bias = arrays.get(f"bias_{index}")
    if layer_class is Dense:
        is_valid = weights.ndim == 2 and weights.shape[1] <= MAX_NEURONS
    else:
        is_valid = weights.ndim == 4 and weights.shape[0] == weights.shape[1] and weights.shape[3] <= MAX_CHANNELS
    if not is_valid:
        raise InputError(INVALID_SHAPE_MESSAGE, name=f"weights_{index}", shape=str(weights.shape))
    if bias is not None and bias.shape != weights.shape[-1:]:
        raise InputError(INVALID_SHAPE_MESSAGE, name=f"bias_{index}", shape=str(bias.shape))
    return layer_class(weights, bias)
