"""Verdicts for given network outputs."""

import numpy as np
import pytest

from tests.support.drawings import DIGITS
from webapp.models.prediction import Verdict, classify_outputs
from webapp.models.store import load_bundled_model
from webapp.preprocessing.pipeline import preprocess_strokes
from webapp.preprocessing.strokes import parse_strokes

NONE_INDEX = 10


def compute_verdict(name, output_by_index, strokes=DIGITS[4]):
    model = load_bundled_model(name)
    outputs = np.zeros(10 + model.has_none_output)
    outputs[list(output_by_index)] = list(output_by_index.values())
    return classify_outputs(model, preprocess_strokes(parse_strokes(strokes)), outputs).verdict


@pytest.mark.parametrize(
    ("name", "output_by_index", "expected"),
    [
        ("convnet", {4: 0.97, 9: 0.03}, Verdict("sure", "4", "9")),
        ("convnet", {4: 0.8, 9: 0.2}, Verdict("sure", "4", "9")),
        ("convnet", {4: 0.55, 9: 0.45}, Verdict("unsure", "4", "9")),
        ("convnet", {4: 0.8, NONE_INDEX: 0.2}, Verdict("unsure", "4", None)),
        ("convnet", {4: 0.2, NONE_INDEX: 0.8}, Verdict("none", "4", None, "none_output")),
        ("classic", {4: 0.9, 9: 0.3}, Verdict("sure", "4", "9")),
        ("classic", {4: 0.9, 9: 0.8}, Verdict("unsure", "4", "9")),
        ("classic", {4: 0.05, 9: 0.02}, Verdict("none", "4", "9", "silent")),
    ],
)
def test_verdict_follows_outputs(name, output_by_index, expected):
    assert compute_verdict(name, output_by_index) == expected


def test_dash_is_rejected_despite_confident_outputs():
    assert compute_verdict("convnet", {2: 0.99, 7: 0.01}, [[[0, 5], [90, 5]]]) == Verdict("none", "2", "7", "flat")
