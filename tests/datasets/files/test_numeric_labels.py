import json

import numpy as np
import pytest
from PIL import Image, ImageDraw

from webapp.datasets.dataset import DIGITS, Dataset
from webapp.datasets.files.csv_file import format_csv_lines
from webapp.datasets.files.reading import read_dataset
from webapp.datasets.mnist import load_mnist
from webapp.datasets.sketches import load_sketches, perturb_strokes
from webapp.datasets.synthetic.handwriting import generate_digit
from webapp.models.evaluation import Evaluation
from webapp.preprocessing.pipeline import preprocess_strokes
from webapp.training.loop import train_model
from webapp.training.options import build_config

ANGLES = np.linspace(0, 2 * np.pi, 30)
SHAPES = {
    "ring": [np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])],
    "cross": [[(-1, -1), (1, 1)], [(1, -1), (-1, 1)]],
    "plus": [[(0, -1), (0, 1)], [(-1, 0), (1, 0)]],
    "box": [[(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]],
    "triangle": [[(0, -1), (1, 1), (-1, 1), (0, -1)]],
    "pole": [[(0, -1), (0, 1)]],
    "dash": [[(-1, 0), (1, 0)]],
}
DIGIT_SAMPLE = load_mnist("train")[7000:7300]


def draw_shapes(names, count=6):
    rng = np.random.default_rng(3)
    shapes = [[np.array(stroke) * 127.0 for stroke in SHAPES[name]] for name in names]
    return np.array([preprocess_strokes(perturb_strokes(shape, rng)) for shape in shapes for _ in range(count)])


def write_and_read(tmp_path, images, labels, classes=DIGITS):
    path = tmp_path / "examples.csv"
    path.write_text("".join(format_csv_lines(Dataset(images, labels, classes))))
    return read_dataset(path)


def join_notes(dataset):
    return " ".join(map(str, dataset.notes))


@pytest.mark.parametrize("names", ["ring cross", "ring plus", "ring dash", "ring box triangle", "ring pole cross"])
def test_numbered_shapes_are_own_classes_and_are_not_rotated(tmp_path, names):
    images = draw_shapes(names.split())
    class_count = len(names.split())
    dataset = write_and_read(tmp_path, images, np.arange(class_count).repeat(6))
    assert dataset.classes == DIGITS[:class_count]
    np.testing.assert_array_equal(dataset.images, images)
    assert "do not look like the digits" in join_notes(dataset)


def test_filled_shapes_without_a_margin_are_not_reframed(tmp_path):
    images = []
    for label in range(3):
        for inset in range(4):
            image = Image.new("L", (28, 28))
            ImageDraw.Draw(image).regular_polygon((14, 14, 17), label + 3, rotation=3 * inset, fill=200)
            images.append(np.asarray(image).ravel())
    dataset = write_and_read(tmp_path, np.array(images), np.arange(3).repeat(4))
    assert dataset.classes == ("0", "1", "2")
    np.testing.assert_array_equal(dataset.images, images)


def test_ten_numbered_classes_train_an_own_class_model_that_is_evaluated_by_name(tmp_path):
    drawings = [strokes for by_class in list(load_sketches().values())[:10] for strokes in by_class[-8:]]
    labels = np.arange(10).repeat(8)
    dataset = write_and_read(tmp_path, np.array([preprocess_strokes(strokes) for strokes in drawings]), labels)
    assert [dataset.classes[label] for label in dataset.labels] == [str(label) for label in labels]
    model = train_model(build_config({"passes": "5"}, dataset), dataset)
    assert not model.reads_digits
    assert "held_out_accuracy" in model.scores
    assert "test_accuracy" not in model.scores
    subset = write_and_read(tmp_path, dataset.images[:24], labels[:24])
    assert subset.classes == ("0", "1", "2")
    assert [model.classes[label] for label in Evaluation(model, subset).labels] == [str(label) for label in labels[:24]]


@pytest.mark.parametrize("is_transposed", [False, True])
def test_three_of_the_digits_are_digits_and_are_listed(tmp_path, is_transposed):
    digits = DIGIT_SAMPLE[np.isin(DIGIT_SAMPLE.labels, [3, 5, 7])]
    images = digits.images.reshape(-1, 28, 28).transpose(0, 2, 1).reshape(-1, 784) if is_transposed else digits.images
    dataset = write_and_read(tmp_path, images, digits.labels)
    assert dataset.classes == DIGITS
    np.testing.assert_array_equal(dataset.images, digits.images)
    assert "digits, but only these: 3, 5, 7." in join_notes(dataset)


def test_distorted_digits_with_some_wrong_labels_are_digits(tmp_path):
    rng = np.random.default_rng(5)
    labels = np.arange(80) % 10
    drawings = [perturb_strokes([stroke * 2.5 for stroke in generate_digit(int(label), rng)], rng) for label in labels]
    labels[::7] = rng.integers(10, size=len(labels[::7]))
    dataset = write_and_read(tmp_path, np.array([preprocess_strokes(strokes) for strokes in drawings]), labels)
    assert (dataset.classes, dataset.notes) == (DIGITS, ())


@pytest.mark.parametrize("classes", [("007", "7"), ("7", "7.0"), ("0", "00")])
def test_spellings_of_one_number_stay_apart_in_both_exports(tmp_path, classes):
    sevens = DIGIT_SAMPLE[DIGIT_SAMPLE.labels == 7][:6]
    labels = np.arange(6) % 2
    records = [{"label": classes[label], "strokes": [[[0, 0], [60, 0], [25, 90]]]} for label in labels]
    (tmp_path / "examples.jsonl").write_text("\n".join(map(json.dumps, records)))
    for dataset in write_and_read(tmp_path, sevens.images, labels, classes), read_dataset(tmp_path / "examples.jsonl"):
        assert [dataset.classes[label] for label in dataset.labels] == [classes[label] for label in labels]
        assert "kept as separate classes" in join_notes(dataset)


def test_spreadsheet_decimals_and_zero_padded_labels_are_digits(tmp_path):
    lines = list(format_csv_lines(DIGIT_SAMPLE))
    (tmp_path / "decimals.csv").write_text("".join(lines[:100] + [f"{line[0]}.0{line[1:]}" for line in lines[100:]]))
    (tmp_path / "padded.csv").write_text("".join(f"0{line}" for line in lines))
    for name in "decimals.csv", "padded.csv":
        dataset = read_dataset(tmp_path / name)
        assert dataset.classes == DIGITS
        np.testing.assert_array_equal(dataset.labels, DIGIT_SAMPLE.labels)
    assert "'07' → 7" in join_notes(dataset)
