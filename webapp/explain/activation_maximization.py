"""Activation maximization: gradient ascent on the input image, to find what drives one output (Erhan et al., 2009)."""

from collections.abc import Sequence

import numpy as np

from webapp.datasets.dataset import INPUT_MAX, INPUT_MIN, to_inputs
from webapp.datasets.mnist import first_digits
from webapp.models.model import Model
from webapp.network.layers import Array
from webapp.preprocessing.normalization import DIGIT_SIZE, IMAGE_SIZE, PIXEL_COUNT

STEP_COUNT = 50
STEP_SIZE = 0.03
DECAY_RATE = 0.05
NOISE_SAMPLE_COUNT = 3


def maximize_activations(model: Model, output_indices: Sequence[int]) -> Array:
    """Return inputs of shape (len(output_indices), 784), each optimized to raise one output of `model`.

    Unregularized ascent ends in high-frequency noise. So each image starts at a faint prior and decays toward it, and
    the gradient is averaged over jittered, noisy copies, then smoothed by a Gaussian blur.
    """
    rng = np.random.default_rng(0)
    network = model.network
    prior = _compute_digit_prior() if model.reads_digits else _compute_uniform_prior()
    one_hot = np.eye(network.trainable_layers[-1].neuron_count, dtype=np.float32)[list(output_indices)]
    blur = np.exp(-((np.arange(IMAGE_SIZE)[:, None] - np.arange(IMAGE_SIZE)) ** 2) / 1.5).astype(np.float32)
    images = np.tile(prior, (len(output_indices), 1, 1))
    for shift_y, shift_x in rng.integers(-1, 2, (STEP_COUNT, 2)):
        # The objective is the target logit minus a weighted mean of the others, so features of every class cancel.
        other_outputs = network.forward(images.reshape(-1, PIXEL_COUNT)) * (1 - one_hot) + 1e-9
        logit_gradient = one_hot - other_outputs / other_outputs.sum(axis=1, keepdims=True)
        noise = rng.uniform(0.3, 1.7, (NOISE_SAMPLE_COUNT, *images.shape)).astype(np.float32)
        samples = (noise * np.roll(images, (shift_y, shift_x), axis=(1, 2))).reshape(-1, PIXEL_COUNT)
        gradients = network.compute_input_gradient(samples, np.tile(logit_gradient, (NOISE_SAMPLE_COUNT, 1)))
        gradient = np.roll(gradients.reshape(noise.shape).mean(axis=0), (-shift_y, -shift_x), axis=(1, 2))
        gradient = blur @ gradient @ blur * prior
        gradient /= gradient.std(axis=(1, 2), keepdims=True) + 1e-12
        images = (images + STEP_SIZE * gradient + DECAY_RATE * (prior - images)).clip(INPUT_MIN, INPUT_MAX)
    return images.reshape(len(output_indices), PIXEL_COUNT)


def _compute_digit_prior() -> Array:
    """Return the dimmed mean of MNIST digits, of shape (28, 28)."""
    return 0.35 * to_inputs(first_digits("train", 2000).images).mean(axis=0).reshape(IMAGE_SIZE, IMAGE_SIZE)


def _compute_uniform_prior() -> Array:
    """Return a (28, 28) image that is uniform over the central DIGIT_SIZE square and tapers at its edges."""
    taper = (DIGIT_SIZE / 2 + 2 - np.abs(np.arange(IMAGE_SIZE) - IMAGE_SIZE / 2)).clip(0, 3) / 3
    return (INPUT_MIN + 0.1 * np.outer(taper, taper)).astype(np.float32)
