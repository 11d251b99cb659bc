import json
import pickle
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.weights import to_npy, to_npz, to_text, to_zip, train_weights
from webapp.errors import InputError
from webapp.models.loading import load_files, load_path

WEIGHTS = train_weights(with_bias=True)
WIH, WHO, HIDDEN_BIAS, OUTPUT_BIAS = WEIGHTS.values()
WITHOUT_BIASES = [WIH.T, WHO.T]
WITH_BIASES = [WIH.T, HIDDEN_BIAS, WHO.T, OUTPUT_BIAS]


def assert_parameters_equal(loaded, expected):
    for actual, expected_array in zip(loaded.model.network.parameters, expected, strict=True):
        np.testing.assert_allclose(actual, expected_array, rtol=1e-6)


def join_notes(loaded):
    return " ".join(map(str, loaded.notes))


def write_arrays(directory, arrays):
    for name, array in arrays.items():
        encode = {"npy": to_npy, "npz": to_npz}.get(name[-3:].lower(), to_text)
        (directory / name).write_bytes(encode(array))


@pytest.mark.parametrize(
    ("wih_name", "who_name"),
    [
        ("saved_wih.npy", "saved_who.npy"),
        ("wih_200.csv", "who_200.csv"),
        ("0.1_200_WIH.TXT", "0.1_200_WHO.TXT"),
        ("weights_input_hidden.csv", "weights_hidden_output.csv"),
        ("input-hidden-all.npy", "hidden-output-all.npy"),
        ("weightHidden.csv", "weightOutput.csv"),
        ("w_i_h.npy", "w_h_o.npy"),
        ("W1.csv", "W2.csv"),
        ("wih.npy", "who.csv"),
        ("wih.npz", "who.npz"),
        ("wih_12x784.npy", "who_10x12.npy"),
        ("gewichte_a.dat", "gewichte_b.dat"),
    ],
)
def test_either_file_finds_its_partner(tmp_path, wih_name, who_name):
    write_arrays(tmp_path, {wih_name: WIH, who_name: WHO, "old_wih.npy": -WIH, "old_who.npy": -WHO})
    (tmp_path / "mnist_test.csv").write_text("7,0,0")
    for name in wih_name, who_name:
        loaded = load_path(tmp_path / name)
        assert_parameters_equal(loaded, WITHOUT_BIASES)
        assert f"wih is read from {wih_name}, and who from {who_name}" in join_notes(loaded)


def test_partner_with_same_suffix_is_preferred(tmp_path):
    write_arrays(tmp_path, {"wih.npy": WIH, "who.npy": WHO, "wih.csv": -WIH, "who.csv": -WHO})
    assert_parameters_equal(load_path(tmp_path / "wih.npy"), WITHOUT_BIASES)


@pytest.mark.parametrize(
    ("hidden_name", "output_name"),
    [("my_bias_hidden.npy", "my_bias_output.npy"), ("my_bih.csv", "my_bho.csv"), ("b1.txt", "b2.txt")],
)
def test_bias_files_beside_weights_are_read(tmp_path, hidden_name, output_name):
    write_arrays(tmp_path, {"my_wih.npy": WIH, "my_who.npy": WHO, hidden_name: HIDDEN_BIAS, output_name: OUTPUT_BIAS})
    for path in tmp_path / "my_who.npy", tmp_path:
        assert_parameters_equal(load_path(path), WITH_BIASES)


def test_bias_file_that_matches_no_network_is_reported(tmp_path):
    write_arrays(tmp_path, {f"{run}_{name}.npy": WEIGHTS[name] for run in "xy" for name in ("wih", "who")})
    write_arrays(tmp_path, {"bias.npy": HIDDEN_BIAS, "y_bias.npy": HIDDEN_BIAS})
    loaded = load_path(tmp_path / "x_wih.npy")
    assert_parameters_equal(loaded, WITHOUT_BIASES)
    assert "does not match x_wih.npy: bias.npy." in join_notes(loaded)


@pytest.mark.parametrize(
    ("others", "message"),
    [
        ({}, r"one is missing. Found: wih.npy \(12 × 784\)"),
        ({"old_wih.npy": WIH, "old_who.npy": WHO}, "one is missing"),
        ({"who_1.npy": WHO, "who_2.npy": WHO}, "could be any of who_1.npy, who_2.npy"),
        ({"who.csv": WHO, "who.txt": WHO}, "who.csv, who.txt are named as the same matrix"),
        ({"who.npy": WHO[:, :7]}, r"shapes do not fit: wih.npy \(12 × 784\), who.npy \(10 × 7\)"),
        ({"who.npy": WHO, "whh.npy": np.eye(12)}, "more matrices: whh.npy"),
        ({"who.npy": WHO, "bias.npy": np.ones(5)}, r"bias.npy \(5\) does not fit as a bias"),
    ],
)
def test_error_names_missing_ambiguous_or_mismatched_partner(tmp_path, others, message):
    write_arrays(tmp_path, {"wih.npy": WIH} | others)
    with pytest.raises(InputError, match=message):
        load_path(tmp_path / "wih.npy")


LAYOUTS = {
    "row by row": (to_npz(wih=WIH.ravel(), who=WHO.ravel()), WITHOUT_BIASES),
    "column by column": (to_npz(wih=WIH.T.ravel(), who=WHO.T.ravel()), WITHOUT_BIASES),
    "who is read transposed": (to_npz(wih=WIH.T, who=WHO.T), WITHOUT_BIASES),
    "wih is read from arr_1": (to_npz(WHO, WIH), WITHOUT_BIASES),
    "wih is read from who": (to_npz(wih=WHO, who=WIH), WITHOUT_BIASES),
    "who from file/arr_1": (to_npy(WIH) + to_npy(WHO), WITHOUT_BIASES),
    "Biases are read from arr_1, arr_3": (to_npz(WIH.T, HIDDEN_BIAS, WHO.T, OUTPUT_BIAS), WITH_BIASES),
    "Biases are read from bh, bo": (to_npz(wih=WIH, who=WHO, bo=[OUTPUT_BIAS], bh=HIDDEN_BIAS[:, None]), WITH_BIASES),
    "last value": (to_npz(wih=np.c_[WIH, HIDDEN_BIAS], who=np.c_[WHO, OUTPUT_BIAS]), WITH_BIASES),
    "first value": (to_npz(Theta1=np.c_[HIDDEN_BIAS, WIH], Theta2=np.c_[OUTPUT_BIAS, WHO]), WITH_BIASES),
    "last value of each neuron in wih": (to_npz(wih=np.c_[WIH, HIDDEN_BIAS].T, who=WHO, b=OUTPUT_BIAS), WITH_BIASES),
    "rate (1), losses (10), author (1)": (
        to_npz(wih=WIH, who=WHO, rate=0.1, losses=np.ones(10), author="me"),
        WITHOUT_BIASES,
    ),
    "named as a bias: net/README.txt.": (
        to_zip(
            {
                "net/wih.csv": to_text(WIH),
                "net/who.npy": to_npy(WHO),
                "net/README.txt": "My network",
                "__MACOSX/net/._wih.csv": "\0",
            }
        ),
        WITHOUT_BIASES,
    ),
}


@pytest.mark.parametrize("note", LAYOUTS)
def test_each_layout_is_read_and_reported(note):
    data, expected = LAYOUTS[note]
    loaded = load_files([("file", data)])
    assert_parameters_equal(loaded, expected)
    assert note in join_notes(loaded)


def test_ten_hidden_neurons_resolve_square_who_and_equal_bias_sizes():
    wih, who, hidden_bias, output_bias = train_weights(10, with_bias=True).values()
    data = to_npz(bias_output=output_bias, bias_hidden=hidden_bias, wih=wih.T, who=who.T)
    assert_parameters_equal(load_files([("a.npz", data)]), [wih.T, hidden_bias, who.T, output_bias])


FOREIGN_FILES = {
    "weights.json": json.dumps({"wih": WIH.tolist(), "who": WHO.tolist()}, indent=1).encode(),
    "net.onnx": b"\x08\x07\x12\x07pytorch\x1a\x032.1:\x00",
    "net.h5": b"\x89HDF\r\n\x1a\n" + bytes(50),
    "net.keras": to_zip({"config.json": "{}", "model.weights.h5": b"\x89HDF"}),
    "net.pt": to_zip({"net/data.pkl": pickle.dumps({}), "net/data/0": bytes(8), "net/version": "3\n"}),
    "net.pkl": pickle.dumps(WEIGHTS),
    "old.pkl": pickle.dumps(WEIGHTS, protocol=0),
    "pickled.npy": pickle.dumps(WIH),
    "net.safetensors": b"\x02" + bytes(7) + b"{}",
    "wih.xlsx": to_zip({"xl/workbook.xml": "<workbook/>"}),
    "net.mat": b"MATLAB 5.0 MAT-file" + bytes(200),
    "net.py": b"import numpy\n\nrate = 0.3\nhidden = 200\n",
    "notes.zip": to_zip({"notes.txt": "Hello"}),
}


@pytest.mark.parametrize("name", FOREIGN_FILES)
def test_other_format_gets_list_of_supported_formats(name):
    with pytest.raises(InputError, match=rf"^{name}: This is not a format that Glassnet reads.*\.npy, \.csv"):
        load_files([(name, FOREIGN_FILES[name])])


@pytest.mark.parametrize("data", [to_npy(WIH)[:-9], to_npz(WIH, WHO)[:-9], to_npy(WIH) + b"rest", b""])
def test_truncated_file_is_reported_as_damaged(data):
    with pytest.raises(InputError, match="damaged"):
        load_files([("wih.npy", data), ("who.npy", to_npy(WHO))])


def test_object_array_is_never_unpickled(tmp_path):
    class CreatesFile:
        def __reduce__(self):
            return (tmp_path / "unpickled").touch, ()

    with pytest.raises(InputError, match="pickled Python objects"):
        load_files([("weights.npy", to_npy(np.array([CreatesFile()])))])
    assert not (tmp_path / "unpickled").exists()


@given(st.text('0123456789.,; \t\n"-e#|x', max_size=60))
def test_arbitrary_text_raises_only_input_error(text):
    with suppress(InputError):
        load_files([("wih.npy", to_npy(WIH[:1])), ("who.csv", text.encode())])
