"""The `glassnet` command: parse the arguments, call the library, print the result."""

# Each subcommand needs only some of these, so importing them on first use keeps startup fast.
__lazy_modules__ = [
    "webapp.datasets.files.reading",
    "webapp.models",
    "webapp.models.diagnosis",
    "webapp.models.evaluation",
    "webapp.models.importing.array_files",
    "webapp.models.loading",
    "webapp.models.model",
    "webapp.models.prediction",
    "webapp.models.score_text",
    "webapp.models.store",
    "webapp.models.verdict_text",
    "webapp.preprocessing.pipeline",
    "webapp.training.loop",
    "webapp.training.progress_bar",
    "webapp.web.server",
    "webapp.web.server_options",
    "tqdm",
]

import argparse
import io
import json
import sys
from collections.abc import Sequence
from glob import glob
from itertools import chain
from pathlib import Path

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from webapp.datasets.dataset import Dataset
from webapp.datasets.files.reading import read_dataset
from webapp.datasets.mnist import SplitName, load_mnist
from webapp.errors import InputError, Notice, UserError, describe_os_error
from webapp.models import model_file
from webapp.models.diagnosis import describe_mnist_score
from webapp.models.evaluation import Evaluation
from webapp.models.importing.array_files import ARRAY_SUFFIXES
from webapp.models.loading import load_path
from webapp.models.model import Model
from webapp.models.prediction import predict
from webapp.models.score_text import format_evaluation, format_training_scores
from webapp.models.store import ModelStore, resolve_data_directory
from webapp.models.verdict_text import format_verdict
from webapp.preprocessing.pipeline import preprocess_picture_file
from webapp.training.loop import train_model
from webapp.training.options import PRESET, SETTINGS, build_config
from webapp.training.progress_bar import show_progress_bar
from webapp.translations import N_
from webapp.web.server import serve
from webapp.web.server_options import ServerOptions

DATA_HELP = "a CSV, .jsonl, .ndjson or IDX file, a folder of LABEL/FILE pictures, or a zip (default: MNIST)"
# Equal to `store.DEFAULT_MODEL`, which `--help` would have to import.
DEFAULT_MODEL = "convnet"
MAX_LISTED_LABELS = 12


def main(arguments: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # On a busy machine, BLAS threads make small matrix products many times slower. NumPy must already be imported.
    threadpool_limits(1, "blas")
    try:
        return int(options.command(options))
    except (UserError, OSError) as error:
        _print_warning(_format_error(error))
        return 1
    except KeyboardInterrupt:
        return 130


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("glassnet", description="A neural network that a room can see through.")
    parser.set_defaults(command=_run_serve_command, data_dir=None)
    parser.add_argument("--host", help="address to listen on; any but loopback implies --room")
    parser.add_argument("--port", type=int, help="port to listen on (default: 8000, or a free one)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--room", action="store_true", help="let phones on this network join")
    parser.add_argument("--public-url", metavar="URL", help="the address of a tunnel or proxy; implies --room")
    parser.add_argument("--lesson", type=Path, metavar="FILE", help="add a lesson of your own, from a TOML file")
    parser.add_argument(
        "--kiosk",
        action="store_true",
        help="for an unattended stand; it cannot be combined with --room, --public-url or --lesson",
    )
    commands = parser.add_subparsers(title="commands (without one, glassnet serves)")

    train_parser = commands.add_parser("train", help="train a model and save it")
    train_parser.set_defaults(command=_run_train_command)
    presets = f"{', '.join(PRESET.choices)} (default: {PRESET.choices[0]}, or whichever suits --data)"
    train_parser.add_argument("--preset", metavar="NAME", help=presets)
    for setting in SETTINGS:
        train_parser.add_argument(f"--{setting.name}", help=setting.help)
    train_parser.add_argument("--data", type=Path, metavar="PATH", help=f"what to learn from: {DATA_HELP}")
    train_parser.add_argument(
        "--out", type=Path, metavar="FILE", help="where to save (default: a new name in the data folder)"
    )

    evaluate_parser = commands.add_parser("evaluate", help="measure a model")
    evaluate_parser.set_defaults(command=_run_evaluate_command)
    evaluate_parser.add_argument("data", nargs="?", type=Path, help=DATA_HELP)

    predict_parser = commands.add_parser("predict", help="say what each picture shows")
    predict_parser.set_defaults(command=_run_predict_command)
    predict_parser.add_argument("files", nargs="+", type=Path, metavar="FILE")

    for command_parser in evaluate_parser, predict_parser:
        command_parser.add_argument(
            "--model",
            default=DEFAULT_MODEL,
            help=f"a name, a .npz file, or either file of wih and who as .npy or .csv (default: {DEFAULT_MODEL})",
        )
    for command_parser in train_parser, evaluate_parser, predict_parser:
        command_parser.add_argument("--json", action="store_true", help="print JSON")
    for command_parser in parser, train_parser, evaluate_parser, predict_parser:
        command_parser.add_argument(
            "--data-dir", default=argparse.SUPPRESS, metavar="DIR", help="for saved models and the room"
        )
    return parser


def _run_serve_command(options: argparse.Namespace) -> int:
    serve(
        ServerOptions(
            host=options.host,
            port=options.port,
            data_dir=options.data_dir,
            room=options.room,
            public_url=options.public_url,
            open_browser=not options.no_browser,
            lesson=options.lesson,
            kiosk=options.kiosk,
        )
    )
    return 0


def _run_train_command(options: argparse.Namespace) -> int:
    store = ModelStore(resolve_data_directory(options.data_dir))
    model_file.check_can_save(options.out or store.directory / "model.npz")
    dataset = _read_with_progress(options.data, "train", options) if options.data else None
    config = build_config({name: value for name, value in vars(options).items() if isinstance(value, str)}, dataset)
    with show_progress_bar(config.preset, is_hidden=options.json) as on_progress:
        model = train_model(config, dataset, on_progress=on_progress)
    if path := options.out:
        model_file.save_model(model, path)
    else:
        path = store.save(store.find_unused_name(config.preset), model)

    if options.json:
        details = {"file": str(path), "recipe": model.metadata, "classes": model.classes}
        print(json.dumps({"test_accuracy": None} | model.scores | details))
    else:
        print(format_training_scores(model.scores), f"Saved as {path}", sep="\n")
    return 0


def _run_evaluate_command(options: argparse.Namespace) -> int:
    model = _load_model(options)
    if not options.data and not model.reads_digits:
        raise InputError(
            N_("This model does not read digits. Name a file or folder with examples of %(classes)s."),
            classes=model.classes,
        )
    evaluation = Evaluation(
        model, _read_with_progress(options.data, "test", options) if options.data else load_mnist("test")
    )
    if evaluation.unknown_labels:
        _report_unknown_labels(evaluation)
    summary = evaluation.compute_summary()
    confusion = evaluation.confusion_matrix.tolist()
    if options.json:
        print(json.dumps(summary | {"classes": model.classes, "confusion": confusion}))
    else:
        print(format_evaluation(summary, confusion, model.classes, model.reads_digits))
    return 0


def _report_unknown_labels(evaluation: Evaluation) -> None:
    """Warn of labels that are not among the model's classes. Raise an InputError if that leaves nothing to score."""
    labels = evaluation.unknown_labels
    if evaluation.model.reads_digits:
        message = N_("These labels are not digits, so their examples are scored separately: %(labels)s.")
        _print_warning(Notice(message, labels=labels[:MAX_LISTED_LABELS]))
    elif evaluation.known_mask.any():
        message = N_("The model does not know these labels, so they do not count in its accuracy: %(labels)s.")
        _print_warning(Notice(message, labels=labels))
    else:
        raise InputError(
            N_("None of the labels (%(labels)s) is one of the model's classes (%(classes)s)."),
            labels=labels[:MAX_LISTED_LABELS],
            classes=evaluation.model.classes[:MAX_LISTED_LABELS],
        )


def _run_predict_command(options: argparse.Namespace) -> int:
    model = _load_model(options)
    has_failed = False
    for path in chain.from_iterable(map(_expand_wildcards, options.files)):
        try:
            prediction = predict(model, preprocess_picture_file(path))
        except (UserError, OSError) as error:
            _print_warning(f"{path}: {describe_os_error(error) if isinstance(error, OSError) else error}")
            has_failed = True
            continue
        if options.json:
            print(json.dumps({"file": str(path)} | prediction.to_json()))
        else:
            print(f"{path}: {format_verdict(prediction.verdict, model.reads_digits)}")
    return has_failed


def _expand_wildcards(path: Path) -> list[Path]:
    """Expand * and ? in `path`, which Windows shells leave to the program. Square brackets are matched literally."""
    matches = [] if path.exists() else sorted(glob(str(path).replace("[", "[[]")))  # noqa: PTH207
    return [Path(match) for match in matches] or [path]


def _read_with_progress(path: Path, split: SplitName, options: argparse.Namespace) -> Dataset:
    with tqdm(desc="Reading", unit=" examples", unit_scale=True, delay=1, leave=False, disable=options.json) as bar:
        dataset = read_dataset(path, split, bar.update)
    for note in dataset.notes:
        _print_warning(note)
    return dataset


def _print_warning(message: object) -> None:
    print(f"glassnet: {message}", file=sys.stderr)


def _load_model(options: argparse.Namespace) -> Model:
    store = ModelStore(resolve_data_directory(options.data_dir))
    path = Path(options.model)
    has_model_suffix = path.suffix.lower() in (".npz", ".zip", *ARRAY_SUFFIXES)
    is_file = options.model not in store.list_names() and (has_model_suffix or path.exists())
    if not is_file and options.model not in store.list_saved():
        return store.get(options.model)
    model, notes = load_path(path) if is_file else store.load_saved(options.model)
    # Only Glassnet's training writes metadata, so a saved model without it was imported.
    if is_file or not model.metadata:
        for note in *notes, *describe_mnist_score(model):
            _print_warning(f"{path.name}: {note}")
    return model


def _format_error(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {describe_os_error(error)}."
    return str(error)
