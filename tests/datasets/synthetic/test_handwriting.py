import re
from itertools import product

import numpy as np
import pytest

from webapp.datasets.synthetic.artifacts import add_random_artifact
from webapp.datasets.synthetic.handwriting import generate_digit, generate_strokes
from webapp.datasets.synthetic.letterforms import LETTERFORMS
from webapp.datasets.synthetic.scribbles import SIGNS, generate_scribble

FORMS = [form for forms in LETTERFORMS.values() for form in forms]


def test_every_form_matches_notation():
    """The parser ignores invalid text, so a typo would silently lose or merge points."""
    for form in FORMS + SIGNS:
        # Splitting at the braces leaves fixed text and choices in turn.
        for alternatives in product(*(piece.split("|") for piece in re.split("[{}]", form))):
            assert re.fullmatch(r"(-?\d{1,3},-?\d{1,3}(?![\d,-])|[ !/])+", "".join(alternatives)), form


@pytest.mark.parametrize("digit", range(10))
def test_every_form_has_about_full_height(digit):
    rng = np.random.default_rng(digit)
    for form in LETTERFORMS[digit]:
        heights = [np.ptp(np.concatenate(generate_strokes(form, rng))[:, 1]) for _ in range(20)]
        assert 60 < min(heights) < max(heights) < 230, form


def test_scribbles_have_valid_shape_and_size():
    rng = np.random.default_rng(0)
    for _ in range(1000):
        points = np.concatenate(generate_scribble(rng))
        assert points.shape[1] == 2
        assert 10 < np.ptp(points, axis=0).max() < 1000


def test_no_scribble_is_vertical_line():
    """Such a negative example would conflict with the digit 1."""
    rng = np.random.default_rng(1)
    sizes = np.array([np.ptp(np.concatenate(generate_scribble(rng)), axis=0) for _ in range(3000)])
    assert (sizes[:, 0] > 0.1 * sizes[:, 1]).all()


def test_artifacts_are_rare_and_preserve_digit_height():
    rng = np.random.default_rng(0)
    changed_count = 0
    for number in range(1000):
        strokes = generate_digit(number % 10, rng)
        modified = add_random_artifact(strokes, rng)
        changed_count += modified is not strokes
        before, after = (np.ptp(np.concatenate(each)[:, 1]) for each in (strokes, modified))
        assert 0.7 < after / before < 1.7
    assert 50 < changed_count < 150
