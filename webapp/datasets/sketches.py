"""Pretraining data: Quick, Draw! sketches of 244 classes, random glyphs, and augmentations for both."""

import gzip
import json
from pathlib import Path

import numpy as np

from webapp.datasets.synthetic.handwriting import interpolate_spline
from webapp.network.layers import Array
from webapp.preprocessing.normalization import IMAGE_SIZE, PIXEL_COUNT
from webapp.preprocessing.rasterize import Strokes

SKETCHES_PATH = Path(__file__).with_name("sketches_files") / "train.ndjson.gz"
# The approximate width or height of every drawing.
SKETCH_SIZE = 255


def load_sketches() -> dict[str, list[Strokes]]:
    sketches_by_class: dict[str, list[Strokes]] = {}
    for line in gzip.decompress(SKETCHES_PATH.read_bytes()).splitlines():
        sketch = json.loads(line)
        sketches_by_class.setdefault(sketch["word"], []).append(
            [np.array(stroke, float).T for stroke in sketch["drawing"]]
        )
    return sketches_by_class


def generate_glyph(rng: np.random.Generator) -> Strokes:
    """Generate a random letter-like glyph: a few polylines and splines between the points of a 3×3 grid."""
    strokes: Strokes = []
    for _ in range(rng.integers(1, 4, endpoint=True)):
        cells = rng.choice(9, rng.integers(2, 4, endpoint=True) if strokes else rng.integers(3, 7), replace=False)
        points = np.stack(np.divmod(cells, 3), axis=1) * SKETCH_SIZE / 2
        strokes.append(interpolate_spline(points) if rng.random() < 0.6 else points)
    return strokes


def perturb_strokes(strokes: Strokes, rng: np.random.Generator, drop_probability: float = 0.0) -> Strokes:
    """Apply a random elastic and affine distortion. Each stroke but the largest is dropped with `drop_probability`."""
    keep_mask = rng.random(len(strokes)) >= (drop_probability if len(strokes) > 2 else 0)
    keep_mask[np.argmax([np.ptp(stroke, axis=0).sum() for stroke in strokes])] = True
    jittered = [_jitter_stroke(stroke, rng) for stroke, keep in zip(strokes, keep_mask, strict=True) if keep]
    frequencies = rng.normal(0, 0.012, (2, 3))
    phases = rng.uniform(0, 2 * np.pi, 3)
    amplitudes = rng.normal(0, 8, (3, 2))
    x_scale = np.exp(rng.normal(0, 0.2))
    rotation = rng.normal(0, 0.1)
    shear = rng.normal(0, 0.08)
    transform = np.array([[x_scale, rotation], [shear - rotation, 1]])
    return [(stroke + np.sin(stroke @ frequencies + phases) @ amplitudes) @ transform for stroke in jittered]


def _jitter_stroke(stroke: Array, rng: np.random.Generator) -> Array:
    return stroke + (stroke - stroke.mean(axis=0)) @ rng.normal(0, 0.07, (2, 2)) + rng.normal(0, 4, 2)


def mirror_images(images: Array) -> Array:
    # Ink is centered on column 14, which is half a pixel right of the image's center.
    return np.roll(images.reshape(-1, IMAGE_SIZE, IMAGE_SIZE)[:, :, ::-1], 1, axis=2).reshape(-1, PIXEL_COUNT)


def rotate_images_90(images: Array) -> Array:
    return mirror_images(images.reshape(-1, IMAGE_SIZE, IMAGE_SIZE).transpose(0, 2, 1))
