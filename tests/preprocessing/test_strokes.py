from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.drawings import DIGITS, transform_strokes
from webapp.errors import InputError
from webapp.preprocessing.pipeline import preprocess_strokes
from webapp.preprocessing.strokes import MAX_POINTS, parse_strokes

NUMBERS = st.floats() | st.integers() | st.floats(-9, 9)
JSON = st.recursive(NUMBERS | st.none() | st.booleans() | st.text(max_size=3), st.lists, max_leaves=20)


def render_strokes(strokes):
    return preprocess_strokes(parse_strokes(strokes)).reshape(28, 28).astype(float)


@pytest.mark.parametrize("strokes", DIGITS.values())
def test_size_and_center_of_mass_match_mnist(strokes):
    pixels = render_strokes(strokes)
    rows = np.flatnonzero(pixels.max(axis=1))
    assert rows[-1] - rows[0] + 1 in (20, 21)
    center = [(pixels * coordinates).sum() / pixels.sum() for coordinates in np.indices((28, 28))]
    assert center == pytest.approx([14, 14], abs=0.15)


@given(st.sampled_from(list(DIGITS.values())), st.floats(1e-3, 1e4), st.floats(-1e4, 1e4), st.floats(-1e4, 1e4))
def test_result_is_invariant_to_scale_and_translation(strokes, scale, x, y):
    assert np.abs(render_strokes(transform_strokes(strokes, scale, x, y)) - render_strokes(strokes)).mean() < 4


def test_stray_dot_is_ignored():
    np.testing.assert_array_equal(render_strokes([*DIGITS[3], [[400, 300]]]), render_strokes(DIGITS[3]))


def test_point_count_is_limited():
    assert len(parse_strokes([[[n, n % 7] for n in range(MAX_POINTS)]])[0]) == MAX_POINTS
    with pytest.raises(InputError, match="20,001 points"):
        parse_strokes([[[0, 0]] * MAX_POINTS, [[1, 1]]])


@given(JSON | st.lists(st.lists(st.lists(NUMBERS, min_size=2, max_size=2), max_size=5), max_size=4))
def test_arbitrary_json_gives_image_or_input_error(value):
    with suppress(InputError):
        assert render_strokes(value).any() == any(value)
