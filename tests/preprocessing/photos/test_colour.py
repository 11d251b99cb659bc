import numpy as np

from webapp.preprocessing.photos.colour import absorbed


def test_thin_line_on_black_has_finite_color():
    colors = np.zeros((40, 40, 3), np.uint8)
    colors[3] = 200, 200, 60
    mask = colors.any(axis=2)
    assert np.isfinite(absorbed(colors, 0.8 * mask, mask)).all()
