import csv
import gzip
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from webapp.datasets.class_names import validate_class_names
from webapp.datasets.dataset import Dataset
from webapp.datasets.files import csv_file, input_file
from webapp.datasets.files.csv_file import format_csv_lines
from webapp.datasets.files.reading import read_dataset
from webapp.datasets.mnist import load_mnist
from webapp.errors import InputError

DIGITS = load_mnist("train")[:6]
PLAIN_CSV = "".join(format_csv_lines(DIGITS))
PIXEL_HEADER = ",".join(f"pixel{number}" for number in range(784))


def format_rows(format_pixel=str, label_last=False, delimiter=","):
    rows = [
        ([str(label)], list(map(format_pixel, image.tolist())))
        for label, image in zip(DIGITS.labels, DIGITS.images, strict=True)
    ]
    return "".join(delimiter.join(pixels + label if label_last else label + pixels) + "\n" for label, pixels in rows)


def format_with_sorted_columns():
    rows = [line.split(",") for line in f"ziffer,{PIXEL_HEADER}\n{PLAIN_CSV}".splitlines()]
    return "".join(",".join(row) + "\n" for row in zip(*sorted(zip(*rows, strict=True)), strict=True))


CSV_VARIANTS = {
    "columns sorted by name": format_with_sorted_columns(),
    "clean": PLAIN_CSV,
    "header": f"label,{PIXEL_HEADER}\n{PLAIN_CSV}",
    "label named last": f"{PIXEL_HEADER},y_class\n{format_rows(label_last=True)}",
    "label last, unnamed": format_rows(label_last=True),
    "numbers for names": ",".join(map(str, range(785))) + "\n" + PLAIN_CSV,
    "row numbers": f",label,{PIXEL_HEADER}\n"
    + "".join(f"{n},{line}" for n, line in enumerate(format_csv_lines(DIGITS))),
    "trailing comma": PLAIN_CSV.replace("\n", ",\n"),
    "CRLF and BOM": "\ufeff" + PLAIN_CSV.replace("\n", "\r\n"),
    "no last newline": PLAIN_CSV.rstrip(),
    "semicolons": "sep=;\n" + format_rows(delimiter=";"),
    "tabs": format_rows(delimiter="\t"),
    "spaces after commas": format_rows(delimiter=", "),
    "quoted": format_rows(lambda value: f'"{value}"'),
    "blank lines": "\n" + PLAIN_CSV.replace("\n", "\n\n") + "," * 784 + "\n",
    "title": f"Digits from Tuesday, 2027{',' * 783}\n\nlabel,{PIXEL_HEADER}\n{PLAIN_CSV}",
    "savetxt": format_rows(lambda value: f"{value:.18e}", delimiter=" "),
    "0 to 1": format_rows(lambda value: f"{value / 255:.4f}"),
    "decimal commas": format_rows(lambda value: f"{value / 255:.4f}".replace(".", ","), delimiter=";"),
    "-1 to 1": format_rows(lambda value: f"{value / 127.5 - 1:.4f}"),
    "-0.5 to 0.5": format_rows(lambda value: f"{value / 255 - 0.5:.4f}"),
    "white paper": format_rows(lambda value: str(255 - value)),
    "white paper, 0 to 1, label last": format_rows(lambda value: f"{1 - value / 255:.4f}", label_last=True),
    "remarks": f"label,{PIXEL_HEADER},notes\n" + PLAIN_CSV.replace("\n", ',"fine, thanks"\n', 2),
    "a column in front": f"file,{PIXEL_HEADER},digit\n"
    + "".join(f"a.png,{row}\n" for row in format_rows(label_last=True).split()),
    "a prediction beside the label": f"label,{PIXEL_HEADER},predicted label\n" + PLAIN_CSV.replace("\n", ",3\n"),
    "a label typed wide": "５" + PLAIN_CSV[1:],
    "two files joined": f"label,{PIXEL_HEADER}\n" + PLAIN_CSV.replace("\n", f"\nlabel,{PIXEL_HEADER}\n", 1),
    "0.01 to 0.99": format_rows(lambda value: f"{value / 255 * 0.98 + 0.01:.4f}"),
}


@pytest.mark.parametrize("variant", CSV_VARIANTS)
@pytest.mark.parametrize("name", ["digits.csv", "digits.csv.gz"])
def test_every_csv_variant_gives_same_dataset(tmp_path, variant, name):
    data = CSV_VARIANTS[variant].encode()
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    digits = read_dataset(tmp_path / name)
    np.testing.assert_array_equal(digits.labels, DIGITS.labels)
    np.testing.assert_array_equal(digits.images, DIGITS.images)


INVALID_FILES = {
    "line 7: It has 3 values": PLAIN_CSV + "1,2,3\n",
    "line 1: It has 3 values": "1,2,3\n" + PLAIN_CSV,
    "line 8: It has 786 values": PLAIN_CSV + "\n1" + ",0" * 785,
    "line 1: It has 786 values.* add a header": PLAIN_CSV.replace("\n", ",1\n"),
    "line 1: .*label is missing": PIXEL_HEADER + "\n" + "0," * 784,
    "line 1: .*the label is missing": f"id,{PIXEL_HEADER}\n{PLAIN_CSV}",
    "line 1: Any of the columns 'who', 'what'": f"who,{PIXEL_HEADER},what\n",
    "line 1: The images have 16×16 pixels": "6" + " -1.0" * 256,
    "line 1: The images have 8×8 pixels": ("0,16," * 32 + "7\n") * 3,
    "line 7: Value 2 is 'x', which is not a number": PLAIN_CSV + "1,x" + ",0" * 783,
    "line 7: Value 3 is ''": PLAIN_CSV + "1,0," + ",0" * 782,
    "line 7: .* from 0 to 255, so none can be 256": PLAIN_CSV + "1,256" + ",0" * 783,
    "line 7: .* none can be -1": PLAIN_CSV + "1,-1" + ",0" * 783,
    "line 7: .* none can be nan": PLAIN_CSV + "1,nan" + ",0" * 783,
    "line 1: .* none can be -0.42": format_rows(lambda value: f"{(value / 255 - 0.1307) / 0.3081:.2f}"),
    "line 7: .* earlier rows run to 255": PLAIN_CSV + format_rows(lambda value: f"{value / 255:.4f}"),
    "line 7: .* save its file as UTF-8": PLAIN_CSV + "Bär" + ",0" * 784,
    "line 7: .* at most 40 characters": PLAIN_CSV + "x" * 41 + ",0" * 784,
    "line 401: .* more than 400 different labels": "".join(f"n{n}{',0' * 784}\n" for n in range(401)),
    "line 1: It is longer": "1," * 60_000,
    "no rows of": "",
    "no examples": f"label,{PIXEL_HEADER}\n",
    "not UTF-8": PLAIN_CSV.encode("utf-16").decode("latin-1"),
}


@pytest.mark.parametrize("message", INVALID_FILES)
def test_invalid_row_error_names_line_and_cause(tmp_path, message):
    (tmp_path / "bad.csv").write_text(INVALID_FILES[message], encoding="latin-1")
    with pytest.raises(InputError, match=f"bad.csv: .*{message}"):
        read_dataset(tmp_path / "bad.csv")


def test_line_numbers_and_the_limit_hold_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(csv_file, "ROWS_PER_BLOCK", 4)
    monkeypatch.setattr(input_file, "MAX_LINES", 18)
    path = tmp_path / "long.csv"
    path.write_text(PLAIN_CSV * 3)
    assert read_dataset(path).labels.tolist() == DIGITS.labels.tolist() * 3
    for text, message in (PLAIN_CSV * 2 + "oops\n", "line 13"), (PLAIN_CSV * 4, "more than 18 lines"):
        path.write_text(text)
        with pytest.raises(InputError, match=message):
            read_dataset(path)


def test_truncated_gzip_file_is_rejected(tmp_path):
    (tmp_path / "cut.csv.gz").write_bytes(gzip.compress(PLAIN_CSV.encode())[:-30])
    with pytest.raises(InputError, match="cut off"):
        read_dataset(tmp_path / "cut.csv.gz")


@given(st.lists(st.tuples(st.integers(0, len(PLAIN_CSV)), st.text('0129,;.-e"# \t\nx\x0cé', max_size=3)), max_size=3))
@example([(1, "\n")])
@example([(len(PLAIN_CSV), "\nx")])
def test_damage_is_reported_at_a_damaged_line_or_leaves_the_other_rows_intact(tmp_path, insertions):
    # The first row decides the layout and the scale, so an intact copy of the table precedes the damaged one.
    damaged = PLAIN_CSV
    for index, extra in insertions:
        damaged = damaged[:index] + extra + damaged[index:]
    (tmp_path / "fuzz.csv").write_text(PLAIN_CSV + damaged, encoding="utf-8")
    row_of = {line: row for row, line in enumerate(PLAIN_CSV.splitlines())}
    lines = (PLAIN_CSV + damaged).split("\n")
    try:
        digits = read_dataset(tmp_path / "fuzz.csv")
    except InputError as error:
        message = str(error)
    else:
        table = [line for line in lines if line.strip(',;" \t')]
        skipped_counts = re.findall(r"(\d+) examples? ha(?:s|ve) no label", " ".join(map(str, digits.notes)))
        assert len(digits) + sum(map(int, skipped_counts)) == len(table)
        examples = [
            (digits.classes[label], image.tobytes()) for label, image in zip(digits.labels, digits.images, strict=True)
        ]
        intact_rows = [row_of[line] for line in table if line in row_of]
        assert not Counter((str(DIGITS.labels[row]), DIGITS.images[row].tobytes()) for row in intact_rows) - Counter(
            examples
        )
        return
    line_number = int(re.match(r"fuzz.csv: line (\d+): ", message)[1])
    assert lines[line_number - 1] not in row_of


@pytest.mark.parametrize("newline", ["", "\n", "\r\n"])
def test_a_line_may_have_exactly_the_maximum_length(tmp_path, newline):
    row = PLAIN_CSV.splitlines()[0]
    for length in 99_999, 100_000:
        (tmp_path / "long.csv").write_text(row.ljust(length) + newline, newline="")
        np.testing.assert_array_equal(read_dataset(tmp_path / "long.csv").images, DIGITS.images[:1])
    (tmp_path / "long.csv").write_text(row.ljust(100_001) + newline, newline="")
    with pytest.raises(InputError, match="line 1: It is longer than 100,000 characters"):
        read_dataset(tmp_path / "long.csv")


def test_text_labels_and_writers_are_read_and_unlabeled_rows_skipped(tmp_path):
    rows = zip(format_rows(label_last=True).split(), ["Cat", "dog", " cat", "", "dog", "dog"], "aabbcc", strict=True)
    text = "".join(f"{row[:-2]},{label},{writer}\n" for row, label, writer in rows)
    (tmp_path / "pets.csv").write_text(f"{PIXEL_HEADER},animal,writer\n{text}")
    pets = read_dataset(tmp_path / "pets.csv")
    assert (pets.classes, pets.labels.tolist()) == (("Cat", "dog"), [0, 1, 0, 1, 1])
    assert pets.writers.tolist() == [0, 0, 1, 2, 2]
    assert [str(note) for note in pets.notes] == ["1 example has no label and was skipped."]


def test_label_in_last_column_is_detected_after_many_zeros(tmp_path):
    digits = load_mnist("train")[:60]
    digits = digits[np.r_[[1] * 2100, 0:60]]
    (tmp_path / "sorted.csv").write_text("".join(f"{line[2:-1]},{line[0]}\n" for line in format_csv_lines(digits)))
    np.testing.assert_array_equal(read_dataset(tmp_path / "sorted.csv").labels, digits.labels)


@given(st.lists(st.text("=+-@'\",;|\t .01e猫a", min_size=1, max_size=5), min_size=1, max_size=5))
@example(["=1+1", "'=1+1", "@SUM(A1)", "007", "1.0", "1e3"])
@example([",", '"', "a;b", "-", "'tis", "1,5"])
def test_class_names_are_safe_in_a_spreadsheet_and_read_back_the_same(tmp_path, texts):
    try:
        names = validate_class_names([*texts, "cat"][:6])
    except InputError:
        return
    text = "".join(format_csv_lines(Dataset(DIGITS.images[: len(names)], np.arange(len(names)), names)))
    assert not any(row[0].startswith(tuple("=+-@")) for row in csv.reader(text.splitlines()))
    (tmp_path / "names.csv").write_text(text, encoding="utf-8")
    dataset = read_dataset(tmp_path / "names.csv")
    assert tuple(dataset.classes[label] for label in dataset.labels) == names
