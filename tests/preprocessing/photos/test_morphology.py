import numpy as np
import pytest
from scipy import ndimage

from webapp.preprocessing.photos.morphology import closed, dilated, eroded, interior, local_range, opened

SCIPY_EQUIVALENTS = {
    dilated: ndimage.maximum_filter,
    eroded: ndimage.minimum_filter,
    closed: ndimage.grey_closing,
    opened: ndimage.grey_opening,
    local_range: ndimage.morphological_gradient,
    interior: lambda image, size: ndimage.minimum_filter(image, size, mode="constant"),
}


@pytest.mark.parametrize("filter_function", SCIPY_EQUIVALENTS)
def test_filter_matches_scipy_for_any_window_size(filter_function):
    rng = np.random.default_rng(0)
    for _ in range(60):
        image = rng.integers(0, 256, rng.integers(1, 30, 2), np.uint8)
        size = tuple(2 * rng.integers(0, 20, 2) + 1)
        original = image.copy()
        assert np.array_equal(filter_function(image, size), SCIPY_EQUIVALENTS[filter_function](image, size))
        assert np.array_equal(image, original)


@pytest.mark.parametrize("size", [2, 4, 6])
def test_even_window_does_not_shift_shape(size):
    mask = np.zeros((30, 30), bool)
    mask[9:17, 11:20] = True
    assert np.array_equal(closed(mask, size), mask)
    assert np.array_equal(opened(mask, size), mask)
