"""Regression tests for the bundled digit models. Each minimum leaves a margin for retraining on another CPU."""

import itertools

import numpy as np
import pytest

from tests.support.drawings import DIGITS, DOODLES, EUROPEAN, build_arc, transform_strokes
from webapp.datasets.mnist import load_mnist
from webapp.datasets.synthetic.generated import generate_dataset
from webapp.models.evaluation import Evaluation, evaluate_on_mnist
from webapp.models.prediction import predict
from webapp.models.store import load_bundled_model
from webapp.preprocessing.pipeline import preprocess_strokes
from webapp.preprocessing.strokes import parse_strokes
from webapp.training.config import TrainingConfig
from webapp.training.loop import train_model
from webapp.training.presets import PRESETS

MIN_MNIST_ACCURACIES = {"convnet": 0.995, "classic": 0.975, "mnist-only": 0.975}
RING = build_arc(50, 50, 23, 34, -80, 290)
LETTERFORMS = {
    "slashed 0": (0, [RING, [[78, 8], [24, 93]]]),
    "0 slashed backward": (0, [RING, [[29, 14], [72, 88]]]),
    "0 with an upright bar": (0, [RING, [[52, 2], [49, 99]]]),
    "0 with a level bar": (0, [RING, [[15, 51], [87, 48]]]),
    "dotted 0": (0, [RING, [[50, 49], [51, 51]]]),
    "square 0": (0, [[[31, 15], [30, 85], [70, 86], [71, 14], [29, 16]]]),
    "1 with a hook": (1, [[[54, 10], [49, 88], [53, 86], [62, 70]]]),
    "1 with an upstroke from the baseline": (1, [[[24, 84], [55, 12], [58, 88]]]),
    "1 with a long upstroke and a base": (1, [[[22, 58], [54, 12], [53, 87]], [[30, 88], [78, 86]]]),
    "1 with serifs": (1, [[[50, 12], [50, 88]], [[38, 12], [62, 12]], [[34, 88], [66, 88]]]),
    "1 as in print": (1, [[[31, 25], [52, 13], [52, 88]]]),
    "2 with a looped head": (
        2,
        [[[52, 36], [41, 30], [42, 17], [53, 13], [60, 25], [50, 55], [30, 84], [47, 78], [70, 86]]],
    ),
    "6 curled like a snail": (6, [[[64, 14], [42, 18], *build_arc(52, 64, 24, 24, 190, -150), [44, 68], [55, 70]]]),
    "7 with a steep bar": (7, [[[28, 17], [68, 14], [54, 88]], [[32, 68], [84, 40]]]),
    "square 2": (2, [[[28, 14], [70, 15], [69, 49], [29, 51], [30, 86], [73, 85]]]),
    "square 3": (3, [[[28, 15], [70, 14], [69, 49], [38, 50], [70, 52], [70, 86], [27, 85]]]),
    "4 without lifting the pen": (4, [[[42, 12], [24, 60], [72, 61], [73, 50], [60, 34], [57, 90]]]),
    "5 with its cap astray": (5, [[[37, 18], [33, 47], *build_arc(47, 65, 22, 21, 240, 510)], [[47, 14], [84, 9]]]),
    "square 6": (6, [[[68, 14], [31, 15], [30, 86], [70, 85], [70, 52], [31, 51]]]),
    "7 with a hook": (7, [[[24, 18], [72, 13], [45, 87], [61, 81]]]),
    "7 with a serif of its own": (7, [[[28, 13], [27, 39]], [[30, 16], [73, 15], [60, 88]]]),
    "8 as two rings apart": (8, [build_arc(50, 27, 15, 15, 0, 360), build_arc(50, 67, 21, 21, 0, 360)]),
    "9 like a q": (9, [[*build_arc(46, 31, 18, 18, -20, -380), [62, 88], [76, 75]]]),
}


def predict_json(strokes, name="convnet"):
    return predict(load_bundled_model(name), preprocess_strokes(parse_strokes(strokes))).to_json()


def generate_variants(strokes, count=20):
    """Yield `count` copies of `strokes` with random width and slant."""
    rng = np.random.default_rng(0)
    for width, slant in rng.uniform((0.85, -0.2), (1.15, 0.1), (count, 2)).tolist():
        yield [[[x * width + y * slant, y] for x, y in stroke] for stroke in strokes]


def measure_recognition_rate(digit, strokes, name="convnet"):
    return np.mean([predict_json(drawing, name)["digit"] == digit for drawing in generate_variants(strokes)])


@pytest.mark.parametrize(("name", "min_accuracy"), MIN_MNIST_ACCURACIES.items())
def test_mnist_accuracy_matches_record(name, min_accuracy):
    accuracy = evaluate_on_mnist(load_bundled_model(name)).accuracy
    assert accuracy >= min_accuracy
    assert accuracy == pytest.approx(load_bundled_model(name).scores["test_accuracy"], abs=0.0003)


@pytest.mark.parametrize("name", MIN_MNIST_ACCURACIES)
def test_metadata_matches_preset(name):
    recorded = load_bundled_model(name).metadata
    preset = PRESETS[name]
    assert recorded["preset"] == name
    # A setting that is newer than the file must have its default value in the preset.
    values = {key: value for key, value in recorded.items() if key != "data"}
    assert TrainingConfig(preset.preset, preset.description).with_values(**values) == preset


def test_retraining_mnist_only_gives_same_predictions():
    images = load_mnist("test").images
    rebuilt, original = (
        model.compute_outputs(images)
        for model in (train_model(PRESETS["mnist-only"]), load_bundled_model("mnist-only"))
    )
    assert np.mean(rebuilt.argmax(axis=1) == original.argmax(axis=1)) > 0.98


def test_classic_has_notebook_architecture():
    assert [weights.shape for weights in load_bundled_model("classic").network.parameters] == [(784, 100), (100, 10)]


@pytest.mark.parametrize("name", ["convnet", "classic"])
def test_plain_and_european_digits_are_classified(name):
    expected, drawings = zip(*DIGITS.items(), *EUROPEAN, strict=True)
    assert [predict_json(strokes, name)["digit"] for strokes in drawings] == list(expected)


@pytest.mark.parametrize(("digit", "strokes"), LETTERFORMS.values(), ids=LETTERFORMS)
def test_letterforms_missing_from_mnist_are_classified(digit, strokes):
    assert measure_recognition_rate(digit, strokes) >= 0.8


@pytest.mark.parametrize("lean", range(-20, 51, 10))
def test_straight_line_is_classified_as_1(lean):
    prediction = predict_json([[[lean, 0], [0, 100]]])
    assert (prediction["digit"], prediction["scores"][1] > 0.9) == (1, True)


def test_mnist_only_misclassifies_1_with_long_upstroke():
    long_upstroke = [[[22, 56], [58, 14], [57, 87]]]
    assert measure_recognition_rate(1, DIGITS[1], "mnist-only") >= 0.9
    assert measure_recognition_rate(1, long_upstroke, "mnist-only") <= 0.3
    assert measure_recognition_rate(1, long_upstroke, "convnet") >= 0.9


def test_convnet_accepts_digits_and_declines_doodles():
    mnist_summary = evaluate_on_mnist(load_bundled_model("convnet")).compute_summary()
    assert mnist_summary["declined"] <= 0.015
    assert mnist_summary["right_when_named"] >= 0.996
    synthetic_summary = Evaluation(
        load_bundled_model("convnet"), generate_dataset(1500, 1000, np.random.default_rng(2027))
    ).compute_summary()
    assert synthetic_summary["accuracy"] >= 0.98
    assert synthetic_summary["non_digits_declined"] >= 0.96
    assert {predict_json(strokes)["status"] for strokes in DOODLES.values()} == {"not_a_digit"}


@pytest.mark.parametrize(("name", "offset"), [("convnet", 58), ("classic", 72)])
def test_adjacent_digits_are_not_classified_as_one(name, offset):
    pairs = itertools.product(DIGITS, repeat=2)
    predictions = {
        (left, right): predict_json(DIGITS[left] + transform_strokes(DIGITS[right], x=offset), name)
        for left, right in pairs
    }
    assert [pair for pair, prediction in predictions.items() if prediction["digit"] is not None] == []


@pytest.mark.parametrize("name", MIN_MNIST_ACCURACIES)
def test_line_dot_dash_and_empty_input_get_expected_status(name):
    assert predict_json([[[5, 0], [5, 90]]], name)["digit"] == 1
    assert (
        predict_json([[[5, 5]]], name)["status"] == predict_json([[[0, 5], [90, 5]]], name)["status"] == "not_a_digit"
    )
    assert (predict_json([], name)["status"], predict_json([[]], name)["best"]) == ("empty", None)
