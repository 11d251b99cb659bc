from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.drawings import DIGITS, DOODLES, EUROPEAN, build_arc, transform_strokes
from webapp.models.prediction import predict
from webapp.models.store import load_bundled_model
from webapp.preprocessing.pipeline import preprocess_strokes
from webapp.preprocessing.strokes import parse_strokes

pytestmark = pytest.mark.parametrize("model", ["convnet", "classic"])
TWO_STROKE_DIGITS = [
    [[[34, 14], [27, 58], [54, 58]], [[64, 16], [63, 87]]],
    [[[40, 14], [22, 66], [78, 66]], [[60, 14], [60, 87]]],
    [[[36, 16], [33, 47], *build_arc(47, 65, 22, 21, 240, 510)], [[48, 14], [84, 12]]],
    [*DIGITS[7], [[38, 54], [75, 52]]],
]


def predict_strokes(model, strokes):
    return predict(load_bundled_model(model), preprocess_strokes(parse_strokes(strokes)))


def build_digit_row(digits, gap):
    strokes = []
    left = 0.0
    for digit in digits:
        xs = np.concatenate(DIGITS[digit])[:, 0]
        strokes += transform_strokes(DIGITS[digit], 1, float(left - xs.min()))
        left += np.ptp(xs) + gap
    return strokes


@pytest.mark.parametrize("gap", [14, 40, 250])
def test_every_separated_pair_is_multiple_digits(model, gap):
    pairs = product(DIGITS, repeat=2)
    assert [pair for pair in pairs if predict_strokes(model, build_digit_row(pair, gap)).reason != "multiple"] == []


@pytest.mark.parametrize("apart", [105, 130])
def test_vertically_stacked_digits_are_multiple_digits(model, apart):
    # Two 0s are an 8 in two rings, and two 1s a 1 with a gap.
    pairs = product(DIGITS, range(2, 10))
    columns = {pair: DIGITS[pair[0]] + transform_strokes(DIGITS[pair[1]], 1, 0, apart) for pair in pairs}
    assert [pair for pair, strokes in columns.items() if predict_strokes(model, strokes).reason != "multiple"] == []


def test_two_rings_are_classified_as_8_only_if_they_touch(model):
    touching, apart = ([build_arc(50, 25, 19, 23, 0, 360), build_arc(50, y, 21, 24, 0, 360)] for y in (72, 88))
    assert predict_strokes(model, touching).verdict[:2] == ("sure", "8")
    assert predict_strokes(model, apart).status != "sure"


@pytest.mark.parametrize(("scale", "x", "y"), [(1, 70, 70), (1, 70, -60), (0.55, 85, 40)], ids=["down", "up", "small"])
def test_most_offset_pairs_are_multiple_digits(model, scale, x, y):
    pairs = [
        DIGITS[first] + transform_strokes(DIGITS[second], scale, x, y) for first, second in product(DIGITS, repeat=2)
    ]
    assert np.mean([predict_strokes(model, strokes).reason == "multiple" for strokes in pairs]) > 0.85


def test_small_digit_beside_large_one_is_rarely_ignored(model):
    pairs = [
        DIGITS[first] + transform_strokes(DIGITS[second], 0.4, 75, 10) for first, second in product(DIGITS, repeat=2)
    ]
    assert np.mean([predict_strokes(model, strokes).status == "sure" for strokes in pairs]) < 0.04


def test_most_touching_pairs_are_multiple_digits(model):
    # A bare 1 that touches its neighbour becomes a part of it.
    pairs = product(set(DIGITS) - {1}, repeat=2)
    assert np.mean([predict_strokes(model, build_digit_row(pair, 3)).reason == "multiple" for pair in pairs]) > 0.85


@pytest.mark.parametrize("digits", [(1, 1, 1), (1, 2, 3), (2, 0, 2, 7)])
def test_longer_numbers_are_multiple_digits(model, digits):
    assert predict_strokes(model, build_digit_row(digits, 25)).reason == "multiple"


def test_single_digit_or_doodle_is_never_multiple_digits(model):
    drawings = [*DIGITS.values(), *(strokes for _, strokes in EUROPEAN), *TWO_STROKE_DIGITS, *DOODLES.values()]
    assert [strokes for strokes in drawings if predict_strokes(model, strokes).reason == "multiple"] == []


@given(st.integers(0, 2**32 - 1), st.floats(0.001, 1))
def test_arbitrary_pixels_get_verdict(model, seed, ink_fraction):
    pixels = 255.0 * (np.random.default_rng(seed).random(784) < ink_fraction)
    assert (predict(load_bundled_model(model), pixels).status == "empty") == (not pixels.any())
