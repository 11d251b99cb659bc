"""Load a model from the files that a user chose: Glassnet's own, or the weights of the book's network."""

from collections.abc import Iterable
from pathlib import Path

from webapp.errors import IN_FILE_MESSAGE, InputError, add_error_context
from webapp.models import model_file
from webapp.models.importing.array_files import (
    UNSUPPORTED_FORMAT_MESSAGE,
    NamedArray,
    index_by_name,
    read_arrays,
    read_file,
)
from webapp.models.importing.companion_files import find_companion_files, list_array_files
from webapp.models.importing.notebook_weights import LoadedModel


def load_files(files: Iterable[tuple[str, bytes]]) -> LoadedModel:
    """`files` has the name and the content of each file. Together they hold one model."""
    return model_file.from_arrays(index_by_name(_read_all_arrays(files)))


def load_path(path: Path) -> LoadedModel:
    """`path` is a complete model, one array with the others beside it, or a directory of arrays."""
    arrays = _read_paths(list_array_files(path) if path.is_dir() else [path])
    if not arrays:
        raise InputError(IN_FILE_MESSAGE, name=path.name, problem=InputError(UNSUPPORTED_FORMAT_MESSAGE))
    companions, notes = find_companion_files(path) if len(arrays) == 1 and path.is_file() else ([], [])
    arrays += _read_paths(companions)
    with add_error_context(IN_FILE_MESSAGE, name=path.name):
        loaded = model_file.from_arrays(index_by_name(arrays))
    return LoadedModel(loaded.model, loaded.notes + notes)


def _read_paths(paths: list[Path]) -> list[NamedArray]:
    return _read_all_arrays((path.name, read_file(path)) for path in paths)


def _read_all_arrays(files: Iterable[tuple[str, bytes]]) -> list[NamedArray]:
    arrays = []
    for file_name, data in files:
        with add_error_context(IN_FILE_MESSAGE, name=file_name):
            arrays += read_arrays(file_name, data)
    return arrays
