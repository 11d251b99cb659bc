"""The layout of Keras's mnist.npz: the arrays x_train, y_train, x_test and y_test. Nothing is unpickled."""

import re
from collections.abc import Iterable
from tokenize import TokenError

import numpy as np

from webapp.datasets.files.dataset_builder import COUNT_MISMATCH_MESSAGE, INVALID_LABEL_MESSAGE, DatasetBuilder
from webapp.datasets.files.input_file import InputFile
from webapp.errors import InputError
from webapp.network.layers import Array
from webapp.preprocessing.normalization import IMAGE_SIZE, PIXEL_COUNT
from webapp.translations import N_

ARRAY_NAME = re.compile(r"[xy]_(train|test)\.npy", re.IGNORECASE)


def read_arrays(file: InputFile, siblings: Iterable[InputFile], builder: DatasetBuilder) -> None:
    """Read the images in `file` with their labels from `siblings`. For a labels array, only check that both exist."""
    name = file.path.name.lower()
    partner_name = ("y" if name[0] == "x" else "x") + name[1:]
    files_by_name = {other.path.name.lower(): other for other in siblings if other.path.parent == file.path.parent}
    if partner_name not in files_by_name:
        raise InputError(N_("The array %(name)s is missing."), name=partner_name.removesuffix(".npy"))
    if name[0] == "x":
        images = _to_pixels(_load_array(file))
        labels = _to_labels(_load_array(files_by_name[partner_name]), files_by_name[partner_name].path.stem)
        if len(images) != len(labels):
            raise InputError(COUNT_MISMATCH_MESSAGE, images=len(images), labels=len(labels))
        builder.add_examples(images, labels)


def _load_array(file: InputFile) -> Array:
    with file.open() as stream:
        try:
            return np.lib.format.read_array(stream, allow_pickle=False)
        except ValueError, MemoryError, OverflowError, SyntaxError, TypeError, TokenError:
            raise InputError(
                N_("The array %(name)s is damaged, or holds Python objects, which Glassnet never unpickles."),
                name=file.path.stem,
            ) from None


def _to_pixels(images: Array) -> Array:
    image_shape = tuple(length for length in images.shape[1:] if length != 1)
    if image_shape not in ((IMAGE_SIZE, IMAGE_SIZE), (PIXEL_COUNT,)):
        raise InputError(
            N_("The images have shape %(shape)s; expected (N, 28, 28) or (N, 784)."), shape=str(images.shape)
        )
    if images.dtype.kind not in "buif" or not 0 <= images.min(initial=0) <= images.max(initial=0) <= 255:
        raise InputError(N_("The pixels must be numbers from 0 to 255, or from 0 to 1."))
    if images.max(initial=0) <= 1:
        images = images * np.float32(255)
    return np.rint(images) if images.dtype.kind == "f" else images


def _to_labels(labels: Array, name: str) -> list[str]:
    if labels.shape[1:] not in ((), (1,)) or labels.ndim == 0:
        raise InputError(
            N_("%(name)s has shape %(shape)s; expected (N,), with one label for each image."),
            name=name,
            shape=str(labels.shape),
        )
    if labels.dtype.kind in "ui" or (labels.dtype.kind == "f" and np.isfinite(labels).all()):
        return [str(label).removesuffix(".0") for label in labels.ravel().tolist()]
    if labels.dtype.kind in "US":
        return [text.decode(errors="replace") if isinstance(text, bytes) else text for text in labels.ravel().tolist()]
    raise InputError(INVALID_LABEL_MESSAGE)
