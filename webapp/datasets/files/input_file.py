"""A file to read, on disk or in a zip, gzipped or not, and the limits on its size."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Self, cast

from webapp.errors import InputError
from webapp.translations import N_

MAX_BYTES = 2_000_000_000
MAX_FILES = 200_000
MAX_LINES = 1_000_000
_SYSTEM_FILE_NAMES = {"__macosx", "thumbs.db", "desktop.ini", "icon\r"}

SUPPORTED_FORMATS = N_(
    "Glassnet reads CSV, .jsonl or .ndjson files of strokes, MNIST's IDX files, an .npz like Keras's mnist.npz, "
    "Teachable Machine's projects (.tm) and sample zips, pictures in one folder for each label, and zips of these."
)
AT_LINE_MESSAGE = N_("line %(line)s: %(problem)s")
DAMAGED_FILE_MESSAGE = N_("The file is damaged or cut off. Copy or download it again.")
TOO_MANY_BYTES_MESSAGE = N_("Unpacked, it is larger than %(gigabytes)s GB. Split it.")

# A line number, starting at 1, and the text of that line.
type Line = tuple[int, str]


class LineError(InputError):
    def __init__(self, line_number: int, problem: InputError) -> None:
        super().__init__(AT_LINE_MESSAGE, line=line_number, problem=problem)


@dataclass(frozen=True)
class InputFile:
    # Relative to the directory or zip that the user named.
    path: PurePosixPath
    open_raw: Callable[[], IO[bytes]]
    size: int

    @classmethod
    def from_path(cls, path: Path, root: Path | None = None) -> Self:
        relative_path = PurePosixPath(path.relative_to(root or path.parent).as_posix())
        return cls(relative_path, lambda: path.open("rb"), path.stat().st_size)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Yield the content as a binary stream, decompressed if it is gzipped."""
        try:
            with self.open_raw() as stream:
                is_gzipped = stream.read(2) == b"\x1f\x8b"
                stream.seek(0)
                yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if is_gzipped else stream
        except EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile:
            raise InputError(DAMAGED_FILE_MESSAGE) from None

    def read(self, max_bytes: int) -> bytes:
        with self.open() as stream:
            return stream.read(max_bytes)

    def read_lines(self, max_length: int) -> Iterator[Line]:
        with self.open() as stream:
            text = io.TextIOWrapper(stream, "utf-8-sig", "replace")
            total_length = 0
            for line_number, line in enumerate(iter(partial(text.readline, max_length + 1), ""), start=1):
                total_length += len(line)
                if "\0" in line:
                    raise InputError(
                        N_("This is not UTF-8 text. Save it again as UTF-8; in a spreadsheet, choose CSV (UTF-8).")
                    )
                if len(line.removesuffix("\n")) > max_length:
                    problem = InputError(N_("It is longer than %(length)s characters."), length=max_length)
                    raise LineError(line_number, problem)
                if line_number > MAX_LINES:
                    raise InputError(N_("It has more than %(most)s lines. Split it."), most=MAX_LINES)
                check_limits(byte_count=total_length)
                yield line_number, line


def list_directory_files(directory: Path) -> list[InputFile]:
    paths = list(islice(_walk_directory(directory, max_depth=6), MAX_FILES + 1))
    check_limits(file_count=len(paths))
    return [InputFile.from_path(path, directory) for path in sorted(paths)]


def is_system_file(path: PurePath) -> bool:
    """Whether `path` is hidden, or is metadata that an operating system or an office program wrote."""
    return any(part.startswith((".", "~$")) or part.lower() in _SYSTEM_FILE_NAMES for part in path.parts)


def check_limits(file_count: int = 0, byte_count: int = 0) -> None:
    if file_count > MAX_FILES:
        raise InputError(N_("It holds more than %(most)s files. Split it."), most=MAX_FILES)
    if byte_count > MAX_BYTES:
        raise InputError(TOO_MANY_BYTES_MESSAGE, gigabytes=MAX_BYTES / 1e9)


def _walk_directory(directory: Path, max_depth: int) -> Iterator[Path]:
    """Symbolic links are followed, so `max_depth` also bounds cycles."""
    for path in directory.iterdir():
        if is_system_file(PurePosixPath(path.name)):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and max_depth:
            yield from _walk_directory(path, max_depth - 1)
