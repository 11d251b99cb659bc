"""MNIST, read from the four original IDX files that are bundled with the package."""

import gzip
import re
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from webapp.datasets.dataset import Dataset
from webapp.errors import InputError, quote_text
from webapp.network.layers import Array
from webapp.preprocessing.normalization import PIXEL_COUNT
from webapp.translations import N_

MNIST_DIRECTORY = Path(__file__).with_name("mnist_files")
type SplitName = Literal["train", "test"]
SPLIT_SIZES: dict[SplitName, int] = {"train": 60_000, "test": 10_000}


class Sample(NamedTuple):
    """A reference to one MNIST example. Its string form is "test-0"."""

    split: SplitName
    row_index: int

    def __str__(self) -> str:
        return f"{self.split}-{self.row_index}"

    @property
    def image(self) -> Array:
        return load_mnist(self.split).images[self.row_index]

    @property
    def label(self) -> int:
        return int(load_mnist(self.split).labels[self.row_index])


def parse_sample(name: str) -> Sample:
    for split, size in SPLIT_SIZES.items():
        if (match := re.fullmatch(rf"{split}-([0-9]{{1,5}})", name)) and int(match[1]) < size:
            return Sample(split, int(match[1]))
    raise InputError(
        N_("MNIST's digits are train-0 to train-59999 and test-0 to test-9999, not %(name)s."), name=quote_text(name)
    )


@cache
def load_mnist(split: SplitName) -> Dataset:
    return first_digits(split, SPLIT_SIZES[split])


def first_digits(split: SplitName, count: int) -> Dataset:
    """Read the first `count` examples of `split`, without decompressing the rest."""
    file_prefix = "train" if split == "train" else "t10k"
    images = _read_idx(f"{file_prefix}-images-idx3-ubyte.gz", header_bytes=16, byte_count=count * PIXEL_COUNT)
    return Dataset(
        images.reshape(-1, PIXEL_COUNT),
        _read_idx(f"{file_prefix}-labels-idx1-ubyte.gz", header_bytes=8, byte_count=count),
    )


def _read_idx(name: str, header_bytes: int, byte_count: int) -> Array:
    with gzip.open(MNIST_DIRECTORY / name) as file:
        return np.frombuffer(file.read(header_bytes + byte_count), np.uint8, offset=header_bytes)
