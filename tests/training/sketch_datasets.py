"""Small datasets of shapes that the shipped networks were not trained on."""

import numpy as np

from webapp.datasets.dataset import Dataset
from webapp.datasets.synthetic.handwriting import generate_strokes
from webapp.preprocessing.normalization import normalize_image
from webapp.preprocessing.rasterize import rasterize_fitted

OUTLINES = {
    "b": "0,0 0,100! 2,62 26,48 48,72 28,100 0,94",
    "d": "48,0 48,100! 46,62 22,48 0,72 20,100 48,94",
    "p": "0,100 0,0! 2,38 26,52 48,28 28,0 0,6",
    "q": "48,100 48,0! 46,38 22,52 0,28 20,0 48,6",
    "←": "100,50 0,50 / 32,20 0,50! 32,80",
    "→": "0,50 100,50 / 68,20 100,50! 68,80",
    "flag": "0,100 0,0! 70,22! 0,46",
    "cross": "0,50 100,50 / 50,0 50,100",
    "дом": "0,44 50,0! 100,44! 100,100! 0,100! 0,44! 100,44",
    "1": "{0,45|-10,60|8,35|-14,74} 40,0! 40,100",
}


def build_sketch_dataset(names, count_per_class, seed=0):
    """Return examples sorted by class. Writer k drew the k-th example of every class."""
    rng = np.random.default_rng(seed)
    images = np.stack(
        [
            normalize_image(rasterize_fitted(generate_strokes(OUTLINES[name], rng)))
            for name in names
            for _ in range(count_per_class)
        ]
    )
    return Dataset(
        images,
        np.repeat(np.arange(len(names)), count_per_class),
        tuple(names),
        np.tile(np.arange(count_per_class), len(names)),
    )


def draw_random_scribbles(count, seed=0):
    """Return `count` images of one or two strokes, count_per_class through 4 to 13 random points."""
    rng = np.random.default_rng(seed)
    drawings = [
        [rng.uniform(0, 100, (rng.integers(4, 14), 2)) for _ in range(rng.integers(1, 3))] for _ in range(count)
    ]
    return np.stack([normalize_image(rasterize_fitted(strokes)) for strokes in drawings])
