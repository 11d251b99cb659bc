import json
import subprocess
import sys

import numpy as np
import pytest

from tests.support.drawings import DIGITS, DOODLES, render_painting
from tests.support.server import REPOSITORY_ROOT
from tests.support.weights import measure_accuracy, train_weights
from webapp.cli import build_parser, main
from webapp.datasets.files.csv_file import format_csv_lines
from webapp.datasets.mnist import load_mnist
from webapp.models.store import DEFAULT_MODEL


@pytest.fixture
def glassnet(capsys, data_dir):
    def run_command(*arguments, status=0):
        assert main([*map(str, arguments), "--data-dir", str(data_dir)]) == status
        output = capsys.readouterr()
        return json.loads(output.out) if "--json" in arguments else output.out + output.err

    return run_command


def test_train_and_evaluate_report_equal_accuracy(glassnet):
    trained = glassnet("train", "--preset", "notebook", "--hidden", 20, "--seed", 3, "--json")
    assert (trained["recipe"]["hidden"], trained["recipe"]["seed"], trained["train_seconds"] > 0) == (20, 3, True)
    for model in "notebook", trained["file"]:
        assert glassnet("evaluate", "--model", model, "--json")["accuracy"] == trained["test_accuracy"]
    assert "notebook-2.npz" in glassnet("train", "--preset", "notebook")


def test_train_and_evaluate_on_a_csv(glassnet, tmp_path):
    csv = tmp_path / "mes chiffres é.csv"
    csv.write_text("".join(format_csv_lines(load_mnist("train")[:100])))
    own = glassnet("train", "--preset", "notebook-full", "--data", csv, "--out", tmp_path / "own.npz", "--json")
    assert own["test_accuracy"] == glassnet("train", "--preset", "notebook", "--json")["test_accuracy"]
    assert sum(map(sum, glassnet("evaluate", csv, "--json")["confusion"])) == 100


def test_evaluate_reads_strokes_and_directories(glassnet, tmp_path):
    examples = [("3", DIGITS[3]), (4, DIGITS[4]), ("5", DIGITS[6]), ("face", DOODLES["face"])]
    (tmp_path / "s.jsonl").write_text(
        "\n".join(json.dumps({"label": label, "strokes": strokes}) for label, strokes in examples)
    )
    for label, strokes in examples:
        (tmp_path / f"pictures/{label}").mkdir(parents=True)
        (tmp_path / f"pictures/{label}/.DS_Store").write_text("litter")
        render_painting(strokes).save(tmp_path / f"pictures/{label}/a.png")
    for data in "s.jsonl", "pictures":
        summary = glassnet("evaluate", tmp_path / data, "--json")
        assert (summary["digits"], summary["accuracy"], summary["non_digits_declined"]) == (3, 2 / 3, 1)
        assert summary["confusion"][5][6] == 1
    assert "66.67%" in glassnet("evaluate", tmp_path / "s.jsonl")
    assert "scored separately: face" in glassnet("evaluate", tmp_path / "s.jsonl")


def write_shapes_file(path, seed, names=("=ring", "Zickzack", "箱")):
    rng = np.random.default_rng(seed)
    outlines = (
        DIGITS[0],
        [[[0, 0], [25, 60], [50, 0], [75, 60], [99, 0]]],
        [[[0, 0], [99, 0], [99, 50], [0, 50], [0, 0]]],
    )
    with path.open("w") as file:
        for writer in range(8):
            for name, outline in zip(names, outlines, strict=True):
                strokes = [(stroke + rng.normal(0, 2, np.shape(stroke))).tolist() for stroke in outline]
                print(json.dumps({"label": name, "writer": writer, "strokes": strokes}), file=file)
    return path


def test_own_classes_from_training_to_prediction(glassnet, tmp_path):
    trained = glassnet("train", "--data", write_shapes_file(tmp_path / "a.jsonl", 1), "--json")
    assert (trained["test_accuracy"], trained["held_out_accuracy"] > 0.8) == (None, True)
    model = "--model", trained["file"]

    new = write_shapes_file(tmp_path / "b.jsonl", 2, ("=ring", "zickzack", "crate"))
    scores = glassnet("evaluate", new, *model, "--json")
    assert (scores["accuracy"], scores["digits"], scores["classes"]) == (1, 16, ["=ring", "Zickzack", "箱"])
    assert "do not count in its accuracy: crate" in glassnet("evaluate", new, *model)
    assert "None of the labels" in glassnet(
        "evaluate", write_shapes_file(tmp_path / "c.jsonl", 3, "xyz"), *model, status=1
    )
    assert "does not read digits" in glassnet("evaluate", *model, status=1)

    render_painting(DIGITS[0]).save(tmp_path / "ring.png")
    assert glassnet("predict", tmp_path / "ring.png", *model, "--json")["label"] == "=ring"


def test_default_preset_suits_small_digit_dataset(glassnet, tmp_path):
    (tmp_path / "room.csv").write_text("".join(format_csv_lines(load_mnist("train")[:150])))
    trained = glassnet("train", "--data", tmp_path / "room.csv", "--json")
    (tmp_path / "new.csv").write_text("".join(format_csv_lines(load_mnist("train")[150:350])))
    scores = glassnet("evaluate", tmp_path / "new.csv", "--model", trained["file"], "--json")
    assert scores["accuracy"] > 0.8 > 0.3 > scores["declined"]


def test_predict_expands_wildcards(glassnet, tmp_path):
    for digit in 2, 5:
        render_painting(DIGITS[digit]).save(tmp_path / f"[scan] {digit}.png")
    assert [line[-8:] for line in glassnet("predict", tmp_path / "[scan] *.png").splitlines()] == [
        "2.png: 2",
        "5.png: 5",
    ]
    assert "*.jpg" in glassnet("predict", tmp_path / "*.jpg", status=1)


def test_predict_continues_after_invalid_file(glassnet, tmp_path):
    render_painting(DIGITS[2]).save(tmp_path / "two.png")
    (tmp_path / "bad.png").write_bytes(b"%PDF-1.7")
    output = glassnet("predict", tmp_path / "bad.png", tmp_path / "none.png", tmp_path / "two.png", status=1)
    assert all(part in output for part in ("two.png: 2", "a PDF", "none.png: No such file"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train --preset nope", "Preset must be one of quick"),
        ("train --rate nan", "Learning rate must be a number"),
        ("train --hidden 401", "from 1 to 400"),
        ("train --examples 70000", "only 60,000"),
        ("train --data missing.csv", "missing.csv: No such file"),
        ("train --out .", "is a folder"),
        ("evaluate --model nope", "no model named 'nope'"),
        ("--no-browser --port 70000", "0 to 65535"),
    ],
)
def test_invalid_argument_prints_one_line_error(glassnet, arguments, cause):
    output = glassnet(*arguments.split(), status=1)
    assert cause in output
    assert len(output.splitlines()) == 1


def test_imported_model_is_scored_on_stderr_and_json_stays_valid(capsys, data_dir, tmp_path):
    weights = train_weights()
    np.save(tmp_path / "saved_wih.npy", weights["wih"])
    np.save(tmp_path / "saved_who.npy", weights["who"][::-1])
    render_painting(DIGITS[2]).save(tmp_path / "two.png")
    expected_accuracy = measure_accuracy(weights | {"who": weights["who"][::-1]})
    for arguments in ["evaluate"], ["predict", str(tmp_path / "two.png")]:
        options = ["--model", str(tmp_path / "saved_who.npy"), "--json", "--data-dir", str(data_dir)]
        assert main(arguments + options) == 0
        stdout, stderr = capsys.readouterr()
        assert isinstance(json.loads(stdout), dict)
        assert f"It scores {expected_accuracy:.2%} on MNIST" in stderr
        assert "output order 9, 8, 7, 6, 5, 4, 3, 2, 1, 0" in stderr


def test_train_removes_partial_file_beside_out(glassnet, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/.0123456789abcdef.part").write_bytes(b"PK")
    (tmp_path / "out/video.part").write_bytes(b"unrelated")
    glassnet("train", "--preset", "notebook", "--out", tmp_path / "out/model.npz")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["model.npz", "video.part"]


def test_model_flag_defaults_to_default_model_of_store():
    assert build_parser().parse_args(["evaluate"]).model == DEFAULT_MODEL


@pytest.mark.skipif(sys.version_info < (3, 15), reason="Python 3.14 ignores __lazy_modules__.")
def test_heavy_libraries_load_only_when_needed():
    code = (
        "import sys, webapp.cli; print(any(name in sys.modules for name in ('flask', 'msgspec')));"
        "webapp.create_app().test_client().get('/'); print(*sys.modules)"
    )
    has_early_imports, *loaded = subprocess.check_output(
        [sys.executable, "-c", code], cwd=REPOSITORY_ROOT, text=True
    ).split()
    assert has_early_imports == "False"
    assert not {"scipy", "segno", "tqdm"} & set(loaded)
