import errno
import io
import json
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webapp import NeuralNetwork
from webapp.datasets.dataset import to_inputs
from webapp.datasets.mnist import load_mnist
from webapp.errors import InputError, StorageError
from webapp.models import model_file
from webapp.models.store import BUNDLED_MODELS, load_bundled_model

# Never regenerate these files: they represent what users have saved.
FORMAT_1 = Path(__file__).with_name("format-1.npz")
FORMAT_2 = Path(__file__).with_name("format-2.npz")


def build_modified_file(record=(), **changes):
    arrays = dict(np.load(FORMAT_1))
    arrays["record"] = np.array(json.dumps(json.loads(arrays["record"].item()) | dict(record)))
    file = io.BytesIO()
    np.savez_compressed(file, **{name: array for name, array in (arrays | changes).items() if array is not None})
    return file.getvalue()


@pytest.mark.parametrize("name", BUNDLED_MODELS)
def test_model_survives_round_trip(name):
    model = load_bundled_model(name)
    images = load_mnist("test").images[:9]
    reloaded = model_file.from_bytes(model_file.to_bytes(model))
    np.testing.assert_array_equal(reloaded.compute_outputs(images), model.compute_outputs(images))
    assert (reloaded.metadata, reloaded.scores) == (model.metadata, model.scores)


def test_format_1_still_opens():
    model = model_file.load_model(FORMAT_1)
    test = load_mnist("test")
    assert model.reads_digits
    assert (model.compute_outputs(test.images).argmax(axis=1) == test.labels).mean() == pytest.approx(
        model.scores["test_accuracy"], abs=0.001
    )


def test_format_2_opens_with_its_classes_and_without_centroids():
    model = model_file.load_model(FORMAT_2)
    assert (model.classes, model.centroids, model.scores) == (("ring", "箱"), None, {"held_out_accuracy": 0.75})
    with np.load(FORMAT_2) as stored:
        expected = [stored[name] for name in ("weights_0", "bias_0", "weights_2", "bias_2")]
    np.testing.assert_equal(model.network.parameters, expected)


INVALID_FILES = {
    "damaged": FORMAT_1.read_bytes()[:-200],
    "incomplete": b"",
    "file is damaged": build_modified_file(bias_2=None),
    "weights_0 contains pickled": build_modified_file(weights_0=np.array([{"pickled": 1}], dtype=object)),
    "not a format that Glassnet reads": build_modified_file({"format": "other"}),
    f"format {model_file.FORMAT_VERSION + 1}; .* Update": build_modified_file(
        {"version": model_file.FORMAT_VERSION + 1}
    ),
    "belong to no layer .*: scale": build_modified_file(scale=np.ones(4)),
    "belong to no layer .*: bias_2": build_modified_file({"arrays": ["weights_0", "bias_0", "weights_2"]}),
    "belong to no layer .*: bias_1": build_modified_file(
        {"arrays": ["weights_0", "bias_0", "bias_1", "weights_2", "bias_2"]}, bias_1=np.ones(4)
    ),
    "different class names": build_modified_file({"version": 2, "classes": ["a"] * 10}),
    "layers": build_modified_file({"architecture": ["relu"]}),
    "bias_0 holds NaN": build_modified_file(bias_0=np.full(4, np.nan)),
    "damaged or incomplete": build_modified_file({"scores": {"test_accuracy": "high"}}),
    r"bias_0 has shape \(1,\)": build_modified_file(bias_0=np.zeros(1)),
    "output for each class": build_modified_file(weights_2=np.zeros((4, 3)), bias_2=np.zeros(3)),
    "larger than 25 MB": build_modified_file(padding=np.zeros(26_000_000, np.uint8)),
}


@pytest.mark.parametrize("message", INVALID_FILES)
def test_invalid_file_error_names_cause(message):
    with pytest.raises(InputError, match=message):
        model_file.from_bytes(INVALID_FILES[message])


@given(st.lists(st.tuples(st.integers(-900, 900), st.integers(0, 255)), min_size=1, max_size=4))
def test_corrupted_file_loads_same_model_or_raises_input_error(changes):
    data = bytearray(FORMAT_1.read_bytes())
    images = load_mnist("test").images[:3]
    for index, value in changes:
        data[index] = value
    with suppress(InputError):
        np.testing.assert_array_equal(
            model_file.from_bytes(bytes(data)).compute_outputs(images),
            model_file.load_model(FORMAT_1).compute_outputs(images),
        )


def encode_notebook_weights(wih, who):
    file = io.BytesIO()
    np.savez(file, wih=wih, who=who)
    return file.getvalue()


@pytest.mark.parametrize("hidden_count", [1, 10, 200, 2000])
def test_imported_notebook_weights_give_same_outputs(hidden_count):
    notebook = NeuralNetwork(784, hidden_count, 10, 0.3, seed=hidden_count)
    image = load_mnist("test").images[:1]
    model = model_file.from_bytes(encode_notebook_weights(notebook.wih, notebook.who))
    assert model.reads_digits
    np.testing.assert_allclose(model.compute_outputs(image)[0], notebook.query(to_inputs(image))[:, 0], atol=1e-4)


@pytest.mark.parametrize(
    ("wih", "who", "message"),
    [
        (np.ones((3, 3)), np.ones((3, 3)), r"wih \(3 × 3\)"),
        (np.ones((780, 50)), np.ones((50, 10)), "needs hidden × 784"),
        (np.ones((50, 784)), np.ones((10, 49)), r"who \(10 × 49\)"),
        (np.ones((5, 784)), np.full((10, 5), np.nan), "who holds NaN"),
        (np.full((5, 784), "a"), np.ones((10, 5)), "wih does not hold ordinary numbers"),
    ],
)
def test_invalid_notebook_weights_error_names_cause(wih, who, message):
    with pytest.raises(InputError, match=message):
        model_file.from_bytes(encode_notebook_weights(wih, who))


def test_class_names_are_kept():
    names = ("猫", "<b>", "=1+1", *"abcdefg")
    model = replace(model_file.load_model(FORMAT_1), classes=names)
    assert model_file.from_bytes(model_file.to_bytes(model)).classes == names


def test_full_disk_leaves_existing_file_unchanged(tmp_path, monkeypatch):
    def raise_disk_full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "model.npz"
    path.write_bytes(FORMAT_1.read_bytes())
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(StorageError, match="No space left"):
        model_file.save_model(load_bundled_model("classic"), path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == FORMAT_1.read_bytes()
