"""IDX, MNIST's own format: a file of images and a file of labels, each a short header followed by bytes."""

import re
import struct
from collections.abc import Iterable

import numpy as np

from webapp.datasets.files.dataset_builder import (
    COUNT_MISMATCH_MESSAGE,
    INVALID_IMAGE_SIZE_MESSAGE,
    MAX_EXAMPLES,
    TOO_MANY_EXAMPLES_MESSAGE,
    DatasetBuilder,
)
from webapp.datasets.files.input_file import DAMAGED_FILE_MESSAGE, InputFile
from webapp.errors import InputError
from webapp.preprocessing.normalization import IMAGE_SIZE, PIXEL_COUNT
from webapp.translations import N_

# Two zeros, 8 for unsigned bytes, and the number of dimensions.
IMAGES_MAGIC = b"\0\0\x08\x03"
LABELS_MAGIC = b"\0\0\x08\x01"
IMAGES_PER_BLOCK = 10_000
_VALUE_TYPES = {0x08: "uint8", 0x09: "int8", 0x0B: "int16", 0x0C: "int32", 0x0D: "float32", 0x0E: "float64"}


def check_layout(file: InputFile) -> None:
    """Refuse an IDX file with another type or number of dimensions than MNIST's, such as QMNIST's labels."""
    header = file.read(20).ljust(20, b"\0")
    is_idx = header[:2] == b"\0\0" and header[2] in _VALUE_TYPES and 1 <= header[3] <= 4
    if is_idx and not header.startswith((IMAGES_MAGIC, LABELS_MAGIC)):
        raise InputError(
            N_(
                "The IDX file %(name)s holds %(shape)s values of type %(type)s. Glassnet reads only MNIST's layout: "
                "one byte for each label (idx1-ubyte) and 28×28 bytes for each image (idx3-ubyte)."
            ),
            name=file.path.name,
            shape="×".join(map(str, struct.unpack_from(f">{header[3]}I", header, 4))),
            type=_VALUE_TYPES[header[2]],
        )


def find_partner(file: InputFile, siblings: Iterable[InputFile]) -> InputFile:
    """Return the labels file for an images `file`, or the reverse, from among `siblings`."""
    expected_magic = LABELS_MAGIC if file.read(4) == IMAGES_MAGIC else IMAGES_MAGIC
    candidates = [other for other in siblings if _strip_role(other) == _strip_role(file)]
    for other in sorted(candidates, key=lambda other: other.path.parent != file.path.parent):
        if other.read(4) == expected_magic:
            return other
    for other in candidates:
        check_layout(other)
    raise InputError(
        N_(
            "An IDX file of images needs its file of labels, such as t10k-images-idx3-ubyte and "
            "t10k-labels-idx1-ubyte. Put both in one folder or one zip."
        )
    )


def read_idx(images_file: InputFile, labels_file: InputFile, builder: DatasetBuilder) -> None:
    labels = [str(label) for label in labels_file.read(8 + MAX_EXAMPLES + 1)[8:]]
    with images_file.open() as stream:
        count, height, width = struct.unpack(">4x3I", stream.read(16).ljust(16, b"\0"))
        if count > MAX_EXAMPLES:
            raise InputError(TOO_MANY_EXAMPLES_MESSAGE, most=MAX_EXAMPLES)
        if (height, width) != (IMAGE_SIZE, IMAGE_SIZE):
            raise InputError(INVALID_IMAGE_SIZE_MESSAGE, width=width, height=height)
        if count != len(labels):
            raise InputError(COUNT_MISMATCH_MESSAGE, images=count, labels=len(labels))
        for start in range(0, count, IMAGES_PER_BLOCK):
            block_labels = labels[start : start + IMAGES_PER_BLOCK]
            pixels = np.frombuffer(stream.read(len(block_labels) * PIXEL_COUNT), np.uint8)
            if len(pixels) < len(block_labels) * PIXEL_COUNT:
                raise InputError(DAMAGED_FILE_MESSAGE)
            builder.add_examples(pixels, block_labels)


def _strip_role(file: InputFile) -> str:
    """Return the part of the name that both files share. Some extractors rename "images-idx3" to "images.idx3"."""
    return re.sub(
        r"images?|labels?|idx\d([\W_]?(byte|short|int|float|double))?|ubyte|\.gz$|[\W_]", "", file.path.name.lower()
    )
