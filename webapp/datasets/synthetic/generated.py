"""Synthetic data sets, rasterized by the same code as the canvas's drawings."""

# It imports SciPy.
__lazy_modules__ = ["webapp.preprocessing.stroke_width"]

import numpy as np
from PIL import Image

from webapp.datasets.dataset import NOT_A_DIGIT, Dataset
from webapp.datasets.synthetic.artifacts import add_random_artifact
from webapp.datasets.synthetic.handwriting import generate_digit
from webapp.datasets.synthetic.scribbles import generate_scribble
from webapp.preprocessing.normalization import IMAGE_SIZE, PIXEL_COUNT, normalize_image
from webapp.preprocessing.rasterize import STROKE_WIDTH, rasterize_fitted
from webapp.preprocessing.stroke_width import normalize_stroke_width


def generate_dataset(digit_count: int, scribble_count: int, rng: np.random.Generator) -> Dataset:
    """Generate `digit_count` digits, cycling through 0 to 9, then `scribble_count` images labeled NOT_A_DIGIT."""
    labels = np.concatenate([np.arange(digit_count) % 10, np.full(scribble_count, NOT_A_DIGIT)]).astype(np.uint8)
    images = np.empty((len(labels), PIXEL_COUNT), np.uint8)
    for row, label in enumerate(labels.tolist()):
        strokes = (
            generate_scribble(rng) if label == NOT_A_DIGIT else add_random_artifact(generate_digit(label, rng), rng)
        )
        stroke_width = STROKE_WIDTH if rng.random() < 0.75 else rng.uniform(1.4, 2.4)
        images[row] = normalize_image(rasterize_fitted(strokes, stroke_width))
    return Dataset(images, labels, generated=np.ones(len(labels), bool))


def normalize_stroke_widths(digits: Dataset) -> Dataset:
    """Redraw `digits` at STROKE_WIDTH, so that a network cannot use the width to tell MNIST from scribbles."""
    images = np.empty((len(digits), PIXEL_COUNT), np.uint8)
    for row, image in enumerate(digits.images):
        images[row] = normalize_image(normalize_stroke_width(Image.fromarray(image.reshape(IMAGE_SIZE, IMAGE_SIZE))))
    return Dataset(images, digits.labels)
