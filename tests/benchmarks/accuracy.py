"""`glassnet evaluate` for each shipped digit model on each set, and on fresh letterforms."""

import json
import tempfile
import zlib
from pathlib import Path

import numpy as np

from tests.benchmarks.measurement import print_result, run_command
from webapp.datasets.synthetic.handwriting import generate_digit
from webapp.datasets.synthetic.scribbles import generate_scribble
from webapp.models.store import BUNDLED_MODELS, load_bundled_model


def write_generated_strokes(path):
    """Digits and scribbles of the kinds that the models learned from, but not the same ones."""
    rng = np.random.default_rng(2027)
    drawings = [(str(number % 10), generate_digit(number % 10, rng)) for number in range(2000)]
    drawings += [("scribble", generate_scribble(rng)) for _ in range(1000)]
    rows = ({"label": label, "strokes": [stroke.tolist() for stroke in strokes]} for label, strokes in drawings)
    path.write_text("\n".join(map(json.dumps, rows)))


def copy_held_out_pictures(kind, directory):
    """The half of a picture set that was kept out of sight while the picture cleaning was designed."""
    for picture in kind.glob("*/*"):
        if zlib.crc32(picture.name.encode()) % 2:
            (directory / picture.parent.name).mkdir(parents=True, exist_ok=True)
            (directory / picture.parent.name / picture.name).write_bytes(picture.read_bytes())


def run(options):
    with tempfile.TemporaryDirectory() as name:
        sets = {"MNIST test": [], "generated": [Path(name, "generated.jsonl")]}
        write_generated_strokes(*sets["generated"])
        if options.handwriting:
            for strokes in sorted(options.handwriting.resolve().glob("strokes/*-test.jsonl")):
                sets[strokes.stem] = [strokes]
            for kind in sorted(options.handwriting.resolve().glob("pictures/*")):
                sets |= {kind.name: [kind], f"{kind.name}, unstudied half": [Path(name, kind.name)]}
                copy_held_out_pictures(kind, Path(name, kind.name))
        for model in (model for model in BUNDLED_MODELS if load_bundled_model(model).reads_digits):
            for title, data in sets.items():
                summary = json.loads(run_command("evaluate", "--model", model, "--json", *data)[2])
                fractions = [f"{key} {value:.2%}" for key, value in summary.items() if isinstance(value, float)]
                print_result(f"{model}: {title} ({summary['digits'] + summary['non_digits']:,})", ", ".join(fractions))
