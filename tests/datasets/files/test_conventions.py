import numpy as np
import pytest
from PIL import Image

from tests.support.drawings import DOODLES
from webapp.datasets.dataset import DIGITS, Dataset
from webapp.datasets.files.csv_file import format_csv_lines
from webapp.datasets.files.reading import read_dataset
from webapp.datasets.mnist import load_mnist
from webapp.models.evaluation import Evaluation
from webapp.models.store import load_bundled_model
from webapp.preprocessing.pipeline import preprocess_strokes
from webapp.preprocessing.strokes import parse_strokes

SAMPLE = load_mnist("train")[5000:5040]
SQUARE_IMAGES = SAMPLE.images.reshape(-1, 28, 28)


@pytest.fixture
def round_trip(tmp_path):
    def write_and_read(images, labels):
        dataset = Dataset(images.reshape(-1, 784), labels, tuple(map(str, range(50))))
        (tmp_path / "set.csv").write_text("".join(format_csv_lines(dataset)))
        return read_dataset(tmp_path / "set.csv")

    return write_and_read


TEN_FOR_ZERO = np.where(SAMPLE.labels == 0, 10, SAMPLE.labels)
CONVENTIONS = {
    "inverted": (255 - SQUARE_IMAGES, SAMPLE.labels),
    "EMNIST": (SQUARE_IMAGES.transpose(0, 2, 1), SAMPLE.labels),
    "upright": (np.rot90(SQUARE_IMAGES, axes=(1, 2)), SAMPLE.labels),
    "labelled 10 are zeros": (SQUARE_IMAGES, TEN_FOR_ZERO),
    "1 to 10 stand for": (SQUARE_IMAGES, SAMPLE.labels + 1),
    "read as 0": (255 - SQUARE_IMAGES.transpose(0, 2, 1), TEN_FOR_ZERO),
}


@pytest.mark.parametrize("note", CONVENTIONS)
def test_convention_is_corrected_and_reported(round_trip, note):
    digits = round_trip(*CONVENTIONS[note])
    assert digits.classes == DIGITS
    np.testing.assert_array_equal(digits.labels, SAMPLE.labels)
    np.testing.assert_array_equal(digits.images, SAMPLE.images)
    assert note in " ".join(map(str, digits.notes))


def test_small_or_single_class_sets_of_digits_are_unchanged(round_trip):
    pool = load_mnist("train")[6000:7000]
    single_class_sets = [pool[pool.labels == digit][:5] for digit in range(10)]
    for digits in [*single_class_sets, *(pool[start : start + 4] for start in range(0, 80, 4))]:
        np.testing.assert_array_equal(round_trip(digits.images, digits.labels).images, digits.images)


def test_low_intensities_and_oversized_digits_are_corrected(round_trip):
    oversized = [Image.fromarray(square).crop((4, 4, 24, 24)).resize((28, 28)) for square in SQUARE_IMAGES]
    for images, note in (SQUARE_IMAGES // 16, "stretched"), (np.array(oversized), "shrunk"):
        digits = round_trip(images, SAMPLE.labels)
        assert note in str(digits.notes[0])
        assert Evaluation(load_bundled_model("classic"), digits).accuracy >= 0.9


def test_numeric_labels_of_non_digits_are_kept_with_note(round_trip):
    images = np.array([preprocess_strokes(parse_strokes(strokes)) for strokes in DOODLES.values()] * 3)
    dataset = round_trip(images, np.arange(len(images)) % 10 + 1)
    np.testing.assert_array_equal(dataset.images, images)
    assert dataset.classes[-1] == "10"
    assert "do not look like the digits" in str(dataset.notes[-1])
