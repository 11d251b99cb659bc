import numpy as np
import pytest

from tests.support.weights import measure_accuracy, to_npz, train_weights
from webapp.models.diagnosis import describe_mnist_score
from webapp.models.loading import load_files

WIH, WHO = train_weights().values()
TRANSPOSED_WIH = WIH.reshape(-1, 28, 28).mT.reshape(-1, 784)
RNG = np.random.default_rng(1)


def get_report(weights):
    return [str(note) for note in describe_mnist_score(load_files([("a.npz", to_npz(**weights))]).model)]


def test_good_model_gets_only_its_score():
    assert get_report(train_weights()) == [f"It scores {measure_accuracy(train_weights()):.2%} on MNIST."]


CAUSES = {
    "with the output order 1, 2, 3, 4, 5, 6, 7, 8, 9, 0.": {"wih": WIH, "who": np.roll(WHO, -1, axis=0)},
    "with the output order 0, 1, 2, 3, 9, 5, 6, 7, 8, 4.": {"wih": WIH, "who": WHO[[0, 1, 2, 3, 9, 5, 6, 7, 8, 4]]},
    "with the ReLU activation.": train_weights(activation="relu"),
    "with the tanh activation.": train_weights(activation="tanh"),
    "with inputs from 0 to 255.": {"wih": WIH / 255, "who": WHO},
    "with inputs from −1 to 1.": {"wih": WIH / 2, "who": WHO, "b1": WIH.sum(axis=1) / 2},
    "with inverted images (dark ink on white).": {"wih": -WIH, "who": WHO, "b1": WIH.sum(axis=1)},
    "with transposed images (pixels column by column).": {"wih": TRANSPOSED_WIH, "who": WHO},
    "column by column), the output order 9, 8,": {"wih": TRANSPOSED_WIH, "who": WHO[::-1]},
    "weights are untrained": {"wih": RNG.normal(0, 0.1, WIH.shape), "who": RNG.normal(0, 0.3, WHO.shape)},
    "too little training": {"wih": WIH + RNG.normal(0, 0.3, WIH.shape), "who": WHO},
}


@pytest.mark.parametrize("cause", CAUSES)
def test_low_score_is_reported_unchanged_with_its_cause(cause):
    score, explanation = get_report(CAUSES[cause])
    assert float(score.split()[2].rstrip("%")) / 100 == pytest.approx(measure_accuracy(CAUSES[cause]), abs=0.0005)
    assert cause in explanation


def test_explanation_gives_score_under_trained_convention():
    _, explanation = get_report({"wih": WIH, "who": WHO[::-1]})
    assert f"would score {measure_accuracy(train_weights()):.2%}" in explanation
