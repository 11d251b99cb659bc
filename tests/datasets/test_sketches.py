import numpy as np

from webapp.datasets.sketches import generate_glyph, load_sketches, mirror_images, perturb_strokes, rotate_images_90
from webapp.preprocessing.normalization import normalize_image
from webapp.preprocessing.rasterize import rasterize_fitted


def test_sketches_have_25_examples_of_244_classes():
    assert [len(group) for group in load_sketches().values()] == [25] * 244


def test_rotating_or_mirroring_image_matches_transforming_strokes():
    rng = np.random.default_rng(0)
    for _ in range(20):
        strokes = perturb_strokes(generate_glyph(rng), rng)
        image = normalize_image(rasterize_fitted(strokes))
        for transform, matrix in (mirror_images, [[-1, 0], [0, 1]]), (rotate_images_90, [[0, 1], [-1, 0]]):
            expected = normalize_image(rasterize_fitted([stroke @ np.array(matrix) for stroke in strokes]))
            assert np.corrcoef(transform(image)[0], expected)[0, 1] > 0.8
