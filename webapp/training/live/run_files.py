"""A run's directory: run.json, its models and, for own data, its datasets."""

import io
from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from webapp.datasets.dataset import Dataset
from webapp.errors import InputError, describe_os_error
from webapp.models import model_file
from webapp.models.atomic import write_atomically
from webapp.models.model import Model
from webapp.preprocessing.normalization import PIXEL_COUNT
from webapp.training.live.run import FinalState, NewerRunError, Run, RunResults
from webapp.training.live.run_record import ErrorRecord, RunRecord
from webapp.training.plan import has_one_example_per_digit
from webapp.translations import N_

OWN_DATA_FILES = ("dataset.npz", "held_out.npz", "scored_model.npz")


def write_run(run: Run, state: FinalState) -> None:
    results = run.results
    for name, model in ("model.npz", results.model), ("scored_model.npz", results.scored_model):
        if model:
            write_atomically(run.directory / name, model_file.to_bytes(model))
    for name, dataset in ("dataset.npz", results.dataset), ("held_out.npz", results.held_out):
        if dataset and not (run.directory / name).exists():
            write_atomically(run.directory / name, _encode_dataset(dataset))
    history = [msgspec.structs.replace(progress, step=None) for progress in run.history]
    error = ErrorRecord(run.error.message, run.error.values) if run.error else None
    record = RunRecord(run.name, run.config_record, state, run.group_id, history, error)
    # Written last, so that it never refers to a file that does not exist yet.
    write_atomically(run.directory / "run.json", record.to_json())


def read_run(directory: Path) -> Run:
    """Read and validate every file of the run in `directory`. Raise an InputError that names the first bad one."""
    run = _read_file(directory / "run.json", _read_record)
    results = _read_results(run)
    run.has_own_data = results.dataset is not None
    run.drawings = results.model.metadata.get("drawings") if results.model else None
    run.read_results = partial(_read_results, run)
    return run


def has_own_data_files(directory: Path) -> bool:
    return any((directory / name).exists() for name in OWN_DATA_FILES)


def _read_file[Content](path: Path, read_content: Callable[[Path], Content]) -> Content:
    try:
        return read_content(path)
    except NewerRunError:
        raise
    except FileNotFoundError:
        raise InputError(N_("%(name)s is missing."), name=path.name) from None
    except (PermissionError, IsADirectoryError) as error:
        raise InputError(
            N_("%(name)s cannot be read: %(cause)s."), name=path.name, cause=describe_os_error(error)
        ) from None
    except Exception:
        # For a corrupt file, zipfile, zlib, NumPy and msgspec raise a dozen types of exception.
        raise InputError(N_("%(name)s is damaged."), name=path.name) from None


def _read_record(path: Path) -> Run:
    record = RunRecord.from_json(path.read_bytes())
    return Run(
        int(path.parent.name),
        record.name,
        record.config_record,
        RunResults,
        path.parent,
        record.state,
        record.group_id,
        history=record.history,
        error=record.error.to_error() if record.error else None,
    )


def _read_results(run: Run) -> RunResults:
    results = RunResults()
    if run.history:
        results.model = _read_file(run.directory / "model.npz", _read_model)
    if (
        run.group_id
        or has_own_data_files(run.directory)
        or (results.model and results.model.metadata.get("data") == "own")
    ):
        results.dataset = _read_file(run.directory / "dataset.npz", _read_dataset)
        held_out_path = run.directory / "held_out.npz"
        if held_out_path.exists() or not has_one_example_per_digit(results.dataset):
            results.held_out = _read_file(held_out_path, _read_dataset)
        if run.history:
            results.scored_model = _read_file(run.directory / "scored_model.npz", _read_model)
    parts = results.model, results.scored_model, results.dataset, results.held_out
    if len({part.classes for part in parts if part}) > 1:
        raise InputError(N_("Its files do not belong together."))
    return results


def _read_model(path: Path) -> Model:
    return model_file.from_bytes(path.read_bytes())


def _encode_dataset(dataset: Dataset) -> bytes:
    file = io.BytesIO()
    writers = np.zeros(0) if dataset.writers is None else dataset.writers
    np.savez(file, images=dataset.images, labels=dataset.labels, classes=dataset.classes, writers=writers)
    return file.getvalue()


def _read_dataset(path: Path) -> Dataset:
    # np.load would leave a corrupt file open, and Windows could then not delete it.
    with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        writers = arrays["writers"] if len(arrays["writers"]) else None
        dataset = Dataset(arrays["images"], arrays["labels"], tuple(arrays["classes"].tolist()), writers)
    if dataset.images.shape != (len(dataset), PIXEL_COUNT) or dataset.labels.max() > len(dataset.classes):
        raise ValueError(f"`images` has shape {dataset.images.shape}, or `labels` is out of range for `classes`")
    return dataset
