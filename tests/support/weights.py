"""Weights as a reader of the book would have them, trained and scored without Glassnet's layers."""

import io
import zipfile
from functools import cache

import numpy as np
from scipy.special import expit, softmax

from webapp.datasets.mnist import first_digits, load_mnist

# Each activation, and its derivative in terms of its output.
ACTIVATIONS = {
    "sigmoid": (expit, lambda output: output * (1 - output)),
    "relu": (lambda total: np.maximum(total, 0), lambda output: output > 0),
    "tanh": (np.tanh, lambda output: 1 - output**2),
}


def scale_pixels(pixels):
    return pixels / 255 * 0.98 + 0.01


@cache
def train_weights(hidden_count=12, activation="sigmoid", with_bias=False):
    rng = np.random.default_rng(0)
    digits = first_digits("train", 10_000)
    activate, differentiate = ACTIVATIONS[activation]
    learning_rate = 0.02 if activation == "sigmoid" else 0.004
    wih = rng.normal(0, 0.03, (hidden_count, 784))
    who = rng.normal(0, 0.3, (10, hidden_count))
    # The biases stay fixed, and are large enough that dropping them changes the score.
    hidden_bias = rng.normal(0, 2, hidden_count) * with_bias
    output_bias = rng.normal(0, 1, 10) * with_bias
    for rows in rng.integers(len(digits), size=(1_500, 32)):
        inputs = scale_pixels(digits.images[rows])
        hidden = activate(inputs @ wih.T + hidden_bias)
        errors = np.eye(10)[digits.labels[rows]] - softmax(hidden @ who.T + output_bias, axis=1)
        wih += learning_rate * (errors @ who * differentiate(hidden)).T @ inputs
        who += learning_rate * errors.T @ hidden
    return {"wih": wih, "who": who} | ({"b1": hidden_bias, "b2": output_bias} if with_bias else {})


def measure_accuracy(weights):
    digits = load_mnist("test")
    hidden = expit(scale_pixels(digits.images) @ weights["wih"].T + weights.get("b1", 0))
    return np.mean((hidden @ weights["who"].T + weights.get("b2", 0)).argmax(axis=1) == digits.labels)


def to_npz(*arrays, **named_arrays):
    file = io.BytesIO()
    np.savez(file, *arrays, **named_arrays)
    return file.getvalue()


def to_npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def to_text(array, **options):
    file = io.BytesIO()
    np.savetxt(file, array, **options)
    return file.getvalue()


def to_zip(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()
