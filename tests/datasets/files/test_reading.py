import gzip
import json
import struct
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from tests.support.drawings import DIGITS, DOODLES, encode_image, render_painting
from tests.support.weights import to_zip
from webapp.datasets.files import input_file, zip_file
from webapp.datasets.files.csv_file import format_csv_lines
from webapp.datasets.files.reading import read_dataset, read_dataset_files
from webapp.datasets.mnist import MNIST_DIRECTORY, load_mnist
from webapp.errors import InputError

DRAWINGS = [("Gesicht", DOODLES["face"]), ("猫", DIGITS[4]), ("猫", DIGITS[7])]
DIGIT_SAMPLE = load_mnist("train")[:8]
CSV = "".join(format_csv_lines(DIGIT_SAMPLE)).encode()
IDX_IMAGES = struct.pack(">4I", 0x803, 8, 28, 28) + DIGIT_SAMPLE.images.tobytes()
IDX_LABELS = struct.pack(">2I", 0x801, 8) + DIGIT_SAMPLE.labels.tobytes()
PICTURE = encode_image(render_painting(DIGITS[2], (60, 60)))


def encode_jsonl(*objects):
    return "".join(json.dumps(each, ensure_ascii=False) + "\r\n" for each in objects).encode()


def to_quick_draw(word, strokes, raw=False):
    drawing = [[*map(list, zip(*stroke, strict=True)), *[list(range(len(stroke)))] * raw] for stroke in strokes]
    return {"word": word, "recognized": True, "drawing": drawing}


def write_directory(directory, files):
    for name, data in files.items():
        (directory / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / "data" / name).write_bytes(data)
    return directory / "data"


def write_zip(directory, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(directory / "data.zip", "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return directory / "data.zip"


def list_label_names(dataset):
    return [dataset.classes[label] for label in dataset.labels]


def join_notes(dataset):
    return " ".join(map(str, dataset.notes))


STROKES = encode_jsonl(*({"label": label, "strokes": strokes} for label, strokes in DRAWINGS))
for_directory_and_zip = pytest.mark.parametrize("write_files", [write_directory, write_zip])


def test_every_stroke_format_gives_same_dataset(tmp_path):
    formats = {
        "ours.jsonl": STROKES,
        "ours.txt": b"\xef\xbb\xbf" + STROKES + b"\n\n",
        "simplified.ndjson": encode_jsonl(*(to_quick_draw(*each) for each in DRAWINGS)),
        "raw.ndjson.gz": gzip.compress(encode_jsonl(*(to_quick_draw(*each, raw=True) for each in DRAWINGS))),
    }
    directory = write_directory(tmp_path, formats)
    file_per_class = {
        "a/face.ndjson": encode_jsonl(to_quick_draw(*DRAWINGS[0])),
        "a/train.jsonl": STROKES.split(b"\n", 1)[1],
    }
    first, *others = map(read_dataset, [*(directory / name for name in formats), write_zip(tmp_path, file_per_class)])
    assert (list_label_names(first), first.writers, first.images.max()) == (["Gesicht", "猫", "猫"], None, 255)
    for other in others:
        assert list_label_names(other) == list_label_names(first)
        np.testing.assert_array_equal(other.images, first.images)


def test_room_export_keeps_writers_and_counts_skipped_rows(tmp_path):
    rows = [(7, "ann", "shown"), ("7", 5, "shown"), (None, 5, "shown"), (1.0, "ann", "shown"), (2, 5, "hidden")]
    export = encode_jsonl(*({"label": a, "writer": b, "state": c, "strokes": DIGITS[7]} for a, b, c in rows))
    digits = read_dataset(write_directory(tmp_path, {"room.jsonl": export}) / "room.jsonl")
    assert (len(digits.classes), digits.labels.tolist(), digits.writers.tolist()) == (10, [7, 7, 1], [0, 1, 0])
    assert "1 example has no label" in join_notes(digits)
    assert "1 drawing was skipped" in join_notes(digits)


@for_directory_and_zip
@pytest.mark.parametrize("prefix", ["", "My pictures/", "a/b/"])
def test_system_files_among_pictures_are_ignored(tmp_path, write_files, prefix):
    files = ["train/1.PNG", "train/2.png", "test/1.png", "cafe\u0301/1.png", "preview.png"]
    system_files = ["train/.DS_Store", "test/Thumbs.db", "__MACOSX/test/._1.png", "test/notes.txt"]
    contents = dict.fromkeys(files, PICTURE) | dict.fromkeys(system_files, b"litter")
    pictures = read_dataset(write_files(tmp_path, {prefix + name: data for name, data in contents.items()}))
    assert list_label_names(pictures) == ["café", "test", "train", "train"]
    assert "1 example has no label" in join_notes(pictures)
    assert "1 file of another kind" in join_notes(pictures)


def test_zip_with_unflagged_utf8_names_is_decoded(tmp_path):
    path = write_zip(tmp_path, {"B__r/1.png": PICTURE, "Eis\\1.png": PICTURE})
    path.write_bytes(path.read_bytes().replace(b"B__r", "Bär".encode()))
    assert read_dataset(path).classes == ("Bär", "Eis")


@for_directory_and_zip
@pytest.mark.parametrize(
    "files",
    [
        {"digits.csv": CSV, "README.txt": b"About these digits"},
        {"digits.csv": CSV, "digits.csv.gz": gzip.compress(CSV)},
        {"x/my-images.idx3-ubyte": IDX_IMAGES, "x/my-labels-idx1-ubyte.gz": gzip.compress(IDX_LABELS)},
    ],
)
def test_tables_are_read_from_directory_or_zip(tmp_path, write_files, files):
    digits = read_dataset(write_files(tmp_path, files))
    np.testing.assert_array_equal(digits.images, DIGIT_SAMPLE.images)
    np.testing.assert_array_equal(digits.labels, DIGIT_SAMPLE.labels)


def test_train_and_test_splits_are_never_mixed(tmp_path):
    for path in (
        MNIST_DIRECTORY,
        MNIST_DIRECTORY / "t10k-images-idx3-ubyte.gz",
        MNIST_DIRECTORY / "t10k-labels-idx1-ubyte.gz",
    ):
        np.testing.assert_array_equal(read_dataset(path, "test").images, load_mnist("test").images)
    path = write_zip(tmp_path, dict.fromkeys(["training/a/1.png", "training/b/1.png", "testing/c/1.png"], PICTURE))
    assert (list_label_names(read_dataset(path)), list_label_names(read_dataset(path, "test"))) == (["a", "b"], ["c"])
    assert "Only the training set" in join_notes(read_dataset(path))


INVALID_FILES = {
    "spreadsheet": {"xl/workbook.xml": b"<workbook/>"},
    "no examples in it. Glassnet reads CSV": {"model.json": b"{}", "weights.bin": b"\0"},
    "inner.zip: .*damaged": {"inner.zip": b"PK\x03\x04"},
    "Pictures need labels": {"1.png": PICTURE},
    "not clear which folders": {"a/x/1.png": PICTURE, "b/x/1.png": PICTURE},
    "a/2.png: .*cut off": {"a/1.png": PICTURE, "a/2.png": PICTURE[:100]},
    "needs its file of labels": {"images-idx3-ubyte": IDX_IMAGES},
    "cut off": {"images-idx3-ubyte": IDX_IMAGES[:-1], "labels-idx1-ubyte": IDX_LABELS},
    r"images \(8\) and labels \(7\)": {"images-idx3-ubyte": IDX_IMAGES, "labels-idx1-ubyte": IDX_LABELS[:-1]},
    "more than 1,000,000": {"images-idx3-ubyte": IDX_IMAGES[:4] + b"\xff" * 12, "labels-idx1-ubyte": IDX_LABELS},
    "a.jsonl: line 4: .*not valid JSON": {"a.jsonl": STROKES + b'{"label": "x", "str'},
    "line 1: Each line must be": {"a.jsonl": encode_jsonl({"strokes": []})},
    "line 1: Each stroke": {"a.ndjson": encode_jsonl({"word": "x", "drawing": [[[1, 2], [1]]]})},
    "must be text or a number": {"a.jsonl": encode_jsonl({"label": [1], "strokes": []})},
    "Nothing in it can be used. 1 example has no label": {"a.jsonl": encode_jsonl({"label": None, "strokes": []})},
}


@pytest.mark.parametrize("message", INVALID_FILES)
def test_invalid_file_error_names_file_and_cause(tmp_path, message):
    with pytest.raises(InputError, match=f"data.zip: .*{message}"):
        read_dataset(write_zip(tmp_path, INVALID_FILES[message]))


def test_decompression_bombs_are_rejected(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="unusual compression"):
        read_dataset(write_zip(tmp_path, {"a.csv": CSV}, zipfile.ZIP_BZIP2))
    monkeypatch.setattr(input_file, "MAX_BYTES", 10 * len(CSV))
    monkeypatch.setattr(input_file, "MAX_FILES", 3)
    for files, message in [
        ({"a.csv": CSV * 11}, "larger than"),
        ({"a.csv.gz": gzip.compress(CSV * 11)}, "larger than"),
        ({f"{name}.csv": CSV for name in "abcd"}, "more than 3 files"),
    ]:
        with pytest.raises(InputError, match=message):
            read_dataset(write_zip(tmp_path, files))


@given(st.integers(0, 10**6), st.integers(0, 255))
def test_corrupted_zip_gives_same_examples_or_input_error(tmp_path, index, value):
    path = write_zip(tmp_path, {"a.jsonl": encode_jsonl({"label": "a", "strokes": [[[0, 0], [5, 9]]]})})
    data = bytearray(path.read_bytes())
    data[index % len(data)] = value
    path.write_bytes(data)
    with suppress(InputError):
        assert list_label_names(read_dataset(path)) == ["a"]


def test_zip_members_with_oem_names_stay_distinct(tmp_path):
    path = write_zip(tmp_path, dict.fromkeys(["K_se/~1.png", "K_se/~2.png", "Brot/a.png"], PICTURE))
    data = path.read_bytes().replace(b"K_se", "Käse".encode("cp437"))
    path.write_bytes(data.replace(b"~1.png", "Ян.png".encode("cp866")).replace(b"~2.png", "Юн.png".encode("cp866")))
    assert list_label_names(read_dataset(path)) == ["Brot", "Käse", "Käse"]


def test_zip_members_with_the_same_name_are_all_read(tmp_path):
    path = write_zip(tmp_path, {"first.csv": CSV, "other.csv": CSV})
    path.write_bytes(path.read_bytes().replace(b"other.csv", b"first.csv"))
    assert len(read_dataset(path)) == 2 * len(DIGIT_SAMPLE)


def test_teachable_machine_project_is_labeled_by_file_name(tmp_path):
    pictures = dict.fromkeys(["sun-!-0.jpg", "sun-!-1.jpg", "on/off-!-0.jpg"], PICTURE)
    (tmp_path / "project.tm").write_bytes(to_zip(pictures | {"manifest.json": b'{"type":"image"}'}))
    dataset = read_dataset(tmp_path / "project.tm")
    assert (list_label_names(dataset), dataset.notes) == (["on/off", "sun", "sun"], ())


def test_each_zip_is_a_class_in_a_directory_a_zip_or_a_selection(tmp_path):
    archives = {
        "sun-samples.zip": to_zip({"0.jpg": PICTURE, "1.jpg": PICTURE}),
        "Class 2-samples (1).zip": to_zip({"0.jpg": PICTURE}),
        "moon.zip": to_zip({"moon/0.jpg": PICTURE}),
    }
    directory = write_directory(tmp_path, archives)
    selection = read_dataset_files(list(directory.iterdir()))
    for dataset in read_dataset(directory), read_dataset(write_zip(tmp_path, archives)), selection:
        assert list_label_names(dataset) == ["Class 2", "moon", "sun", "sun"]


def test_nested_zips_are_limited_in_size(tmp_path, monkeypatch):
    archive = to_zip({"0.jpg": PICTURE})
    monkeypatch.setattr(zip_file, "MAX_NESTED_BYTES", 2 * len(archive) - 1)
    with pytest.raises(InputError, match="larger than"):
        read_dataset(write_zip(tmp_path, {"a.zip": archive, "b.zip": archive}))


@for_directory_and_zip
def test_unread_files_are_counted(tmp_path, write_files):
    files = {"a.csv": CSV, "a.csv.gz": gzip.compress(CSV), "a.zip": to_zip({"a.csv": CSV}), "b.csv": b""}
    dataset = read_dataset(write_files(tmp_path, files))
    assert len(dataset) == len(DIGIT_SAMPLE)
    for expected in "1 empty file", "1 file of another kind", "1 .gz file":
        assert expected in join_notes(dataset)


@pytest.mark.parametrize("name", ["", "my-images-idx3-ubyte", "my-labels-idx2-int"])
def test_idx_labels_of_another_layout_are_named(tmp_path, name):
    labels = struct.pack(">3I", 0xC02, 8, 3) + bytes(8 * 3 * 4)
    directory = write_directory(tmp_path, {"my-images-idx3-ubyte": IDX_IMAGES, "my-labels-idx2-int": labels})
    with pytest.raises(InputError, match="my-labels-idx2-int holds 8×3 values of type int32"):
        read_dataset(directory / name)


@pytest.mark.parametrize(
    "data", [b"PAR1\x15\x04\x15", b"\x89HDF\r\n\x1a\n\0", b"%PDF-1.7\n1 0", b"<?xml?>", b'{"a": 1}', b"@RELATION a"]
)
def test_other_formats_get_the_list_of_supported_ones(tmp_path, data):
    with pytest.raises(InputError, match=r"Glassnet reads CSV.*Teachable Machine"):
        read_dataset(write_directory(tmp_path, {"examples.dat": data}) / "examples.dat")


def test_drawings_without_strokes_are_skipped_with_a_note(tmp_path):
    empty = encode_jsonl({"label": "a", "strokes": []}, {"label": "a", "strokes": [[]]}, {"word": "a", "drawing": []})
    dataset = read_dataset(write_zip(tmp_path, {"a.jsonl": STROKES + empty}))
    assert (len(dataset), join_notes(dataset)) == (3, "3 drawings have no strokes and were skipped.")


def test_covered_drawings_are_marked(tmp_path):
    covered = encode_jsonl({"label": "a", "strokes": []}, {"label": "a", "strokes": DIGITS[1], "covered": True})
    assert read_dataset(write_zip(tmp_path, {"a.jsonl": STROKES})).covered is None
    dataset = read_dataset(write_zip(tmp_path, {"a.jsonl": STROKES + covered}))
    assert dataset.covered.tolist() == [False, False, False, True]


def test_writers_of_different_files_differ_unless_their_id_names_a_group(tmp_path):
    export = encode_jsonl(
        *({"label": "a", "writer": writer, "strokes": DIGITS[1]} for writer in (1, 1, "0123456789ab-1"))
    )
    dataset = read_dataset(write_zip(tmp_path, {"monday.jsonl": export, "tuesday.jsonl": export}))
    assert dataset.writers.tolist() == [0, 0, 1, 2, 2, 1]


def draw_ring(color, background, radius, width):
    picture = Image.new("RGBA", (120, 120), background)
    ImageDraw.Draw(picture).circle((60, 60), radius, outline=color, width=width)
    return encode_image(picture)


@pytest.mark.parametrize(("background", "width"), [("white", 3), ("white", 50), ((0, 0, 0, 0), 6)])
@pytest.mark.parametrize(("colors", "is_noted"), [(("red", "purple"), True), (("navy", "navy"), False)])
def test_classes_that_differ_in_color_are_noted(tmp_path, background, width, colors, is_noted):
    files = {
        f"{label}/{radius}.png": draw_ring(color, background, radius, width)
        for label, color in zip("ab", colors, strict=True)
        for radius in (30, 40)
    }
    assert ("line drawings, not colour" in join_notes(read_dataset(write_zip(tmp_path, files)))) == is_noted


def test_pictures_of_uniform_color_are_noted(tmp_path):
    files = {f"{color}/1.png": encode_image(Image.new("RGB", (60, 60), color)) for color in ("yellow", "pink")}
    text = join_notes(read_dataset(write_zip(tmp_path, files)))
    assert "No lines were found in 2 pictures" in text
    assert "not colour" in text
