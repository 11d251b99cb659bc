import numpy as np
import pytest

from webapp.datasets.files.reading import read_dataset
from webapp.datasets.mnist import load_mnist
from webapp.errors import InputError

TRAIN = load_mnist("train")[:30]
TEST = load_mnist("train")[30:42]
ARRAYS = {
    "x_train": TRAIN.images.reshape(-1, 28, 28),
    "y_train": TRAIN.labels,
    "x_test": TEST.images.reshape(-1, 28, 28),
    "y_test": TEST.labels,
}


class FileCreator:
    """Creates the file at `path` when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"x_train": TRAIN.images.astype(np.int64), "y_train": TRAIN.labels[:, None].astype(float)},
        {"x_train": TRAIN.images.reshape(-1, 28, 28, 1) / 255, "y_train": TRAIN.labels.astype(str)},
        {"x_train": np.asfortranarray(255 - ARRAYS["x_train"])},
    ],
)
def test_each_split_is_read_separately(tmp_path, changes):
    np.savez_compressed(tmp_path / "digits.npz", **ARRAYS | changes)
    for split, expected in ("train", TRAIN), ("test", TEST):
        dataset = read_dataset(tmp_path / "digits.npz", split)
        np.testing.assert_array_equal(dataset.images, expected.images)
        np.testing.assert_array_equal(dataset.labels, expected.labels)


def test_other_arrays_are_reported_by_name(tmp_path):
    np.savez(tmp_path / "digits.npz", **ARRAYS, x_valid=TEST.images, ages=np.arange(3))
    notes = [str(note) for note in read_dataset(tmp_path / "digits.npz").notes]
    assert "These arrays were not read: ages, x_valid." in notes


INVALID_ARRAYS = {
    "holds the arrays who, wih. .*x_train": {"wih": np.zeros(3), "who": np.zeros(3)},
    "y_train is missing": {"x_train": TRAIN.images},
    "x_train is missing": {"y_train": TRAIN.labels},
    r"shape \(30, 32, 32, 3\); expected": ARRAYS | {"x_train": np.zeros((30, 32, 32, 3))},
    r"y_train has shape \(30, 10\)": ARRAYS | {"y_train": np.eye(10)[TRAIN.labels]},
    r"images \(30\) and labels \(12\)": ARRAYS | {"y_train": TEST.labels},
    "from 0 to 255": ARRAYS | {"x_train": np.full((30, 784), np.nan)},
}


@pytest.mark.parametrize("message", INVALID_ARRAYS)
def test_invalid_arrays_error_names_cause(tmp_path, message):
    np.savez(tmp_path / "bad.npz", **INVALID_ARRAYS[message])
    with pytest.raises(InputError, match=message):
        read_dataset(tmp_path / "bad.npz")


def test_object_arrays_are_never_unpickled(tmp_path):
    np.savez(tmp_path / "bad.npz", **ARRAYS | {"y_train": np.array([FileCreator(tmp_path / "unpickled")])})
    with pytest.raises(InputError, match=r"y_train .* never unpickles"):
        read_dataset(tmp_path / "bad.npz")
    assert not (tmp_path / "unpickled").exists()
