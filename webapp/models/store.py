"""Look up models by name: bundled ones, those saved in the data directory, and those of training runs."""

__lazy_modules__ = ["platformdirs"]

import re
import threading
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain, count
from pathlib import Path

import msgspec
from platformdirs import user_data_path

from webapp.errors import InputError, StorageError, convert_os_errors, quote_text
from webapp.models import model_file
from webapp.models.atomic import remove_partial_files, write_atomically
from webapp.models.importing.array_files import DAMAGED_MODEL_MESSAGE
from webapp.models.importing.notebook_weights import LoadedModel
from webapp.models.loading import load_path
from webapp.models.model import Model
from webapp.translations import N_

BUNDLED_MODEL_DIRECTORY = Path(__file__).with_name("shipped")
BUNDLED_MODELS = ("convnet", "classic", "mnist-only")
DEFAULT_MODEL = BUNDLED_MODELS[0]
SHARED_LIST_VERSION = 1

# A name is also a file name, on any system. Only the names of runs contain "#".
MAX_NAME_LENGTH = 40
FORBIDDEN_CHARACTERS = '<>:"/\\|?*#'
_FORBIDDEN = re.compile(rf"[{re.escape(FORBIDDEN_CHARACTERS)}\x00-\x1f\x7f]|^\.+|\.+$")
_WINDOWS_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)
# Python decodes the bytes of a file name that are not UTF-8 to surrogates.
_SURROGATE = re.compile("[\ud800-\udfff]")
BUNDLED_MODEL_MESSAGE = N_("%(name)s ships with Glassnet and cannot be changed.")
DELETE_FAILED_MESSAGE = N_("The model cannot be deleted: %(cause)s.")
NEWER_SHARED_LIST_MESSAGE = N_(
    "%(path)s is in format %(version)s; this Glassnet reads up to %(newest)s, and leaves it untouched. "
    "To share saved models with phones, update Glassnet or delete that file."
)


class VersionedRecord(msgspec.Struct):
    version: int


class SharedList(VersionedRecord):
    """The schema of shared.json."""

    models: list[str]


class ModelNotFoundError(InputError):
    def __init__(self, name: str, choices: list[str]) -> None:
        super().__init__(
            N_("There is no model named %(name)s. Choose from: %(choices)s."), name=quote_text(name), choices=choices
        )


@cache
def load_bundled_model(name: str) -> Model:
    return replace(model_file.load_model(BUNDLED_MODEL_DIRECTORY / f"{name}.npz"), has_trusted_scores=True)


def resolve_data_directory(directory: str | Path | None) -> Path:
    return Path(directory).expanduser().absolute() if directory else user_data_path("glassnet", appauthor=False)


class ModelStore:
    def __init__(self, data_dir: Path, get_run_loaders: Callable[[], dict[str, Callable[[], Model]]] = dict) -> None:
        """`get_run_loaders` returns, for the name of each training run, a function that loads its model."""
        self.directory = data_dir / "models"
        self._get_run_loaders = get_run_loaders
        self._lock = threading.RLock()
        self._shared_path = data_dir / "shared.json"
        self._shared: set[str] = set()
        # Set if the shared list comes from a later version. That file is then neither used nor changed.
        self.shared_list_error: StorageError | None = None
        self._load_shared_list()
        for subdirectory_glob in ".", "models", "runs/*":
            remove_partial_files(data_dir, subdirectory_glob)

    def list_saved(self) -> list[str]:
        return [name for name in self._list_file_stems() if not self._find_skip_reason(name)]

    def list_skipped(self) -> dict[str, InputError]:
        """Return the .npz files in the directory that cannot be models, each with the reason."""
        return {name: reason for name in self._list_file_stems() if (reason := self._find_skip_reason(name))}

    def list_names(self) -> list[str]:
        return [*BUNDLED_MODELS, *self.list_saved(), *self._get_run_loaders()]

    def get(self, name: str) -> Model:
        if name in BUNDLED_MODELS:
            return load_bundled_model(name)
        if load_run_model := self._get_run_loaders().get(name):
            return load_run_model()
        return self.load_saved(name).model

    def load_saved(self, name: str) -> LoadedModel:
        """There are notes only if the file was copied into the directory from elsewhere."""
        path = self._get_saved_path(name)
        return _load_cached(path, path.stat().st_mtime_ns)

    def save(self, name: str, model: Model) -> Path:
        with self._lock:
            path = self._get_unused_path(name)
            model_file.save_model(model, path)
        return path

    def find_unused_name(self, preferred_name: str) -> str:
        """Return `preferred_name` without forbidden characters, and with a numeric suffix if it is in use."""
        stem = _FORBIDDEN.sub("", _normalize_name(preferred_name))[:MAX_NAME_LENGTH].strip(". ")
        stem = stem if stem and not _WINDOWS_DEVICE_NAME.fullmatch(stem) else "model"
        used_names = {name.casefold() for name in (*BUNDLED_MODELS, *self._list_file_stems())}
        names = chain([stem], (f"{stem[: MAX_NAME_LENGTH - 5]}-{number}" for number in count(2)))
        return next(name for name in names if name.casefold() not in used_names)

    def rename(self, name: str, new_name: str) -> Path:
        with self._lock:
            was_shared = name in self._shared
            with convert_os_errors(N_("The model cannot be renamed: %(cause)s.")):
                path = self._get_saved_path(name).rename(self._get_unused_path(new_name, replacing=name))
            self.set_shared(name, False)
            self.set_shared(path.stem, was_shared)
        return path

    def delete(self, name: str) -> None:
        with convert_os_errors(DELETE_FAILED_MESSAGE):
            self._get_saved_path(name).unlink()
        self.set_shared(name, False)

    def list_shared(self) -> list[str]:
        """Return the models, other than the bundled ones, that guests may use."""
        return [name for name in self.list_names() if name in self._shared] if self._shared else []

    def set_shared(self, name: str, shared: bool = True) -> None:
        # An activity must still be able to share its run, which is then shared until the server stops.
        if self.shared_list_error and shared and name in self.list_saved():
            raise self.shared_list_error
        with self._lock:
            names = self._shared | {name} if shared else self._shared - {name}
            if names != self._shared and not self.shared_list_error:
                record = SharedList(SHARED_LIST_VERSION, sorted(names))
                with convert_os_errors(model_file.SAVE_FAILED_MESSAGE, folder=self._shared_path.parent):
                    write_atomically(self._shared_path, msgspec.json.encode(record))
            self._shared = names

    def clear_shared(self) -> None:
        """Deletes the file instead of rewriting it, so that it also works on a full disk."""
        self._shared = set()
        if not self.shared_list_error:
            self._shared_path.unlink(missing_ok=True)

    def _load_shared_list(self) -> None:
        """A missing or damaged list shares nothing."""
        with suppress(OSError, ValueError):
            data = self._shared_path.read_bytes()
            version = msgspec.json.decode(data, type=VersionedRecord).version
            if version > SHARED_LIST_VERSION:
                self.shared_list_error = StorageError(
                    NEWER_SHARED_LIST_MESSAGE, path=self._shared_path, version=version, newest=SHARED_LIST_VERSION
                )
            else:
                self._shared = set(msgspec.json.decode(data, type=SharedList).models)

    def _list_file_stems(self) -> list[str]:
        try:
            names = [path.stem for path in self.directory.glob("[!.]*.npz")]
        except OSError:
            return []
        return sorted((name for name in names if name not in BUNDLED_MODELS), key=str.casefold)

    def _find_skip_reason(self, name: str) -> InputError | None:
        if _SURROGATE.search(name):
            return InputError(N_("This file is skipped, because its name is not UTF-8. Rename it."))
        return None if self._get_path(name).is_file() else InputError(DAMAGED_MODEL_MESSAGE)

    def _get_path(self, name: str) -> Path:
        return self.directory / f"{name}.npz"

    def _get_saved_path(self, name: str) -> Path:
        if name in BUNDLED_MODELS:
            raise InputError(BUNDLED_MODEL_MESSAGE, name=name)
        if name not in self.list_saved():
            raise ModelNotFoundError(name, self.list_names())
        return self._get_path(name)

    def _get_unused_path(self, name: str, replacing: str = "") -> Path:
        name = _normalize_name(name)
        if not 0 < len(name) <= MAX_NAME_LENGTH or _FORBIDDEN.search(name):
            raise InputError(
                N_(
                    "%(name)s cannot be a name. Use 1 to %(length)s characters, with no full stop at either end, "
                    "and none of these: %(forbidden)s"
                ),
                name=quote_text(name),
                length=MAX_NAME_LENGTH,
                forbidden=" ".join(FORBIDDEN_CHARACTERS),
            )
        if _WINDOWS_DEVICE_NAME.fullmatch(name):
            raise InputError(N_("Windows reserves the name %(name)s. Choose another."), name=quote_text(name))
        if name.casefold() in BUNDLED_MODELS:
            raise InputError(BUNDLED_MODEL_MESSAGE, name=name)
        if name.casefold() in {other.casefold() for other in self._list_file_stems() if other != replacing}:
            raise InputError(
                N_("A model named %(name)s already exists. Choose another name, or delete it first."),
                name=quote_text(name),
            )
        return self._get_path(name)


def _normalize_name(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())


@lru_cache(maxsize=128)
def _load_cached(path: Path, _mtime_ns: int) -> LoadedModel:
    """`_mtime_ns` is part of the cache key, so that a modified file is read again."""
    return load_path(path)
