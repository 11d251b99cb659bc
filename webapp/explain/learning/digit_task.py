"""The notebook's 784-100-10 network, trained on the user's digit and on MNIST digits in any order."""

from copy import deepcopy
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple, Self

import numpy as np

from webapp.datasets.dataset import DIGITS, Dataset, to_inputs, to_targets
from webapp.datasets.mnist import first_digits
from webapp.explain.learning.notebook_source import NotebookNetwork, NotebookSource, query_outputs, require_finite
from webapp.network.layers import Array
from webapp.preprocessing.normalization import PIXEL_COUNT

HIDDEN_SIZE = 100
TEST_DIGIT_COUNT = 100
MAX_EXAMPLES = 1000

# The training order. An entry is USER_DIGIT, or the number of MNIST digits to train on next.
type History = tuple[int, ...]
USER_DIGIT = 0


class Digit(NamedTuple):
    """A labeled image. It holds bytes rather than an array, so that it can be a cache key."""

    pixels: bytes
    label: int

    @classmethod
    def from_image(cls, image: Array, label: int) -> Self:
        return cls(np.rint(image).astype(np.uint8).tobytes(), int(label))

    @property
    def image(self) -> Array:
        return np.frombuffer(self.pixels, np.uint8)

    # Rounding to six decimals removes the float32 representation error, so that 0.01 is displayed as 0.01.
    @property
    def inputs(self) -> Array:
        return to_inputs(self.image).astype(float).round(6)

    @property
    def targets(self) -> Array:
        return to_targets(np.array([self.label]), len(DIGITS)).ravel().astype(float).round(6)


@dataclass(frozen=True)
class Checkpoint:
    """The result of training on a history. It is cached and shared between requests: do not mutate its networks."""

    network: NotebookNetwork
    last_example: Digit
    network_before_last_example: NotebookNetwork
    mnist_count: int
    # For the user's digit, the output of its label: at the start, and after each example.
    label_outputs: tuple[float, ...]


@lru_cache(maxsize=6)
def train_on_history(
    source: NotebookSource, seed: int, learning_rate: float, user_digit: Digit, history: History
) -> Checkpoint:
    """Recurse on `history[:-1]`, so that appending an entry trains only on that entry's examples."""
    user_inputs = user_digit.inputs
    if not history:
        network = source.network_class(PIXEL_COUNT, HIDDEN_SIZE, len(DIGITS), learning_rate, seed=seed)
        return Checkpoint(network, user_digit, network, 0, (query_outputs(network, user_inputs)[user_digit.label],))
    previous = train_on_history(source, seed, learning_rate, user_digit, history[:-1])
    entry = history[-1]
    examples = [user_digit] if entry == USER_DIGIT else _get_mnist_digits(previous.mnist_count, entry)
    network = deepcopy(previous.network)
    label_outputs = list(previous.label_outputs)
    before_last_example = previous.network
    for number, example in enumerate(examples, 1):
        if number == len(examples) > 1:
            before_last_example = deepcopy(network)
        network.train(example.inputs, example.targets)
        label_outputs.append(query_outputs(network, user_inputs)[user_digit.label])
    require_finite(network.wih)
    return Checkpoint(network, examples[-1], before_last_example, previous.mnist_count + entry, tuple(label_outputs))


def count_correct_predictions(network: NotebookNetwork) -> int:
    """Evaluate `network` on the first TEST_DIGIT_COUNT digits of MNIST's test set."""
    test_set = first_digits("test", TEST_DIGIT_COUNT)
    predictions = [query_outputs(network, inputs).argmax() for inputs in to_inputs(test_set.images)]
    return int((test_set.labels == predictions).sum())


@cache
def load_training_set() -> Dataset:
    """Row 0 is the default for the user's digit. The other rows are the MNIST examples."""
    return first_digits("train", 1 + MAX_EXAMPLES)


def _get_mnist_digits(offset: int, count: int) -> list[Digit]:
    rows = load_training_set()[1 + offset : 1 + offset + count]
    return list(map(Digit.from_image, rows.images, rows.labels, strict=True))
