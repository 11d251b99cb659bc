"""Read named arrays from .npy, .npz, zip and text files. Nothing is unpickled."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from webapp.datasets.files.input_file import InputFile
from webapp.datasets.files.zip_file import list_members
from webapp.errors import IN_FILE_MESSAGE, InputError, add_error_context, describe_os_error
from webapp.models.importing.text_matrix import parse_matrix
from webapp.network.layers import Array
from webapp.translations import N_

MAX_BINARY_BYTES = 25_000_000
# np.savetxt writes up to 26 characters for a weight, so the largest allowed wih takes 61 MB.
MAX_TEXT_BYTES = 65_000_000
ARRAY_SUFFIXES = (".npy", ".csv", ".tsv", ".txt", ".dat")
ZIP_SIGNATURE = b"PK"
NPY_SIGNATURE = b"\x93NUMPY"
# Pickle, HDF5 or PNG, ONNX, JSON, safetensors, JPEG and PDF.
_OTHER_SIGNATURE = re.compile(rb"\x80|\x89|\x08|\s*[{\[]|.{8}\{|\xff\xd8|%PDF", re.DOTALL)

type NamedArray = tuple[str, Array]
UNSUPPORTED_FORMAT_MESSAGE = N_(
    "This is not a format that Glassnet reads. It reads its own .npz models, and the matrices wih and who "
    "as two .npy, .csv or .txt files, or together in one .npz or .zip file."
)
DAMAGED_MODEL_MESSAGE = N_("The file is damaged or incomplete. Save or copy it again.")


def read_file(path: Path) -> bytes:
    """Read enough of `path` to tell whether it exceeds the size limits."""
    try:
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size, MAX_TEXT_BYTES) + 1)
    except OSError as error:
        raise InputError(
            N_("%(name)s cannot be read: %(cause)s."), name=path.name, cause=describe_os_error(error)
        ) from None


def read_arrays(file_name: str, data: bytes) -> list[NamedArray]:
    """The content decides the format. `file_name` names the array of a .npy or text file."""
    if data.startswith(ZIP_SIGNATURE):
        arrays = _read_zip(data)
        # After np.savez("wih.npz", wih), only the file has a meaningful name.
        return [(file_name, arrays[0][1])] if len(arrays) == 1 and arrays[0][0] == "arr_0" else arrays
    if arrays := _read_npy_or_text(file_name, data):
        return arrays
    if not data or (file_name.lower().endswith((".npz", ".npy")) and not _OTHER_SIGNATURE.match(data)):
        raise InputError(DAMAGED_MODEL_MESSAGE)
    raise InputError(UNSUPPORTED_FORMAT_MESSAGE)


def index_by_name(arrays: Iterable[NamedArray]) -> dict[str, Array]:
    by_name: dict[str, Array] = {}
    for name, array in arrays:
        if name in by_name:
            raise InputError(N_("Two arrays are named %(name)s. Load one network at a time."), name=name)
        by_name[name] = array
    return by_name


@contextmanager
def convert_parse_errors() -> Iterator[None]:
    """Raise any exception as an InputError: zipfile, zlib, NumPy and json raise a dozen types for a damaged file."""
    try:
        yield
    except InputError:
        raise
    except Exception:
        raise InputError(DAMAGED_MODEL_MESSAGE) from None


def _read_zip(data: bytes) -> list[NamedArray]:
    with convert_parse_errors(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = list_members(archive)
        if not any(member.path.suffix.lower() in ARRAY_SUFFIXES for member in members):
            raise InputError(UNSUPPORTED_FORMAT_MESSAGE)
        _check_size(sum(member.size for member in members if member.path.suffix == ".npy"), MAX_BINARY_BYTES)
        _check_size(sum(member.size for member in members), MAX_TEXT_BYTES)
        arrays = [array for member in members for array in _read_member(member)]
    if not any(array.size for _, array in arrays):
        raise InputError(UNSUPPORTED_FORMAT_MESSAGE)
    return arrays


def _read_member(member: InputFile) -> list[NamedArray]:
    """A member that is not an array becomes an empty one, so that it is reported as unused."""
    name = str(member.path).removesuffix(".npy")
    with member.open_raw() as stream:
        data = stream.read(member.size)
    if member.path.suffix == ".npy" and data.startswith(NPY_SIGNATURE):
        return _read_npy(name, data)
    with add_error_context(IN_FILE_MESSAGE, name=name):
        arrays = _read_npy_or_text(name, data) if member.path.suffix.lower() in ARRAY_SUFFIXES else []
    return arrays or [(name, np.empty(0))]


def _read_npy_or_text(name: str, data: bytes) -> list[NamedArray]:
    if data.startswith(NPY_SIGNATURE):
        _check_size(len(data), MAX_BINARY_BYTES)
        return _read_npy(name, data)
    if _OTHER_SIGNATURE.match(data) or (len(data) > MAX_TEXT_BYTES and b"\0" in data):
        return []
    _check_size(len(data), MAX_TEXT_BYTES)
    matrix = parse_matrix(data)
    return [] if matrix is None else [(name, matrix)]


def _read_npy(name: str, data: bytes) -> list[NamedArray]:
    """Calling np.save repeatedly on one open file appends arrays to it."""
    file = io.BytesIO(data)
    arrays: list[Array] = []
    with convert_parse_errors():
        while file.tell() < len(data):
            try:
                arrays.append(np.lib.format.read_array(file, allow_pickle=False))
            except ValueError as error:
                if "Object arrays" not in str(error):
                    raise
                message = N_(
                    "%(name)s contains pickled Python objects, which Glassnet never loads, because they can run code. "
                    "Save each matrix as an array of its own: %(example)s."
                )
                raise InputError(message, name=name, example='np.savez("mine.npz", wih=wih, who=who)') from None
    if len(arrays) == 1:
        return [(name, arrays[0])]
    return [(f"{name}/arr_{index}", array) for index, array in enumerate(arrays)]


def _check_size(byte_count: int, max_bytes: int) -> None:
    if byte_count > max_bytes:
        raise InputError(
            N_("The model file is larger than %(megabytes)s MB, which is more than Glassnet reads."),
            megabytes=max_bytes // 10**6,
        )
