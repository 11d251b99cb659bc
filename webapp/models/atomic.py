"""Atomic file writes: write a partial file, fsync it, and rename it over the target."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl

PARTIAL_FILE_GLOB = f".{'[0-9a-f]' * 16}.part"


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Replace `path` with `data`, or leave it unchanged. `mode`, less the umask, applies before any byte is written."""
    try:
        _write_and_rename(path, data, mode)
    except FileNotFoundError:
        # Another process can remove the partial file just before it is locked, or just after it is closed.
        _write_and_rename(path, data, mode)


def check_writable(directory: Path) -> None:
    """Raise OSError unless a file can be created in `directory`."""
    with _open_partial_file(directory):
        pass


def remove_partial_files(directory: Path, subdirectory_glob: str = ".") -> None:
    """Delete the partial files that no process has locked. One that cannot be deleted is ignored."""
    with suppress(OSError):
        for path in directory.glob(f"{subdirectory_glob}/{PARTIAL_FILE_GLOB}"):
            with suppress(OSError):
                with path.open("r+b") as file:
                    _lock_file(file)
                path.unlink()


def _write_and_rename(path: Path, data: bytes, mode: int) -> None:
    with _open_partial_file(path.parent, mode) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
        # Windows cannot rename an open file.
        file.close()
        Path(file.name).replace(path)


@contextmanager
def _open_partial_file(directory: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    directory.mkdir(parents=True, exist_ok=True)
    path = directory / f".{secrets.token_hex(8)}.part"
    try:
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            # Some network file systems have no locks.
            with suppress(OSError):
                _lock_file(file)
            yield file
    finally:
        path.unlink(missing_ok=True)


def _lock_file(file: BinaryIO) -> None:
    """Lock `file` until it is closed or the process dies. Windows needs no lock: it never deletes an open file."""
    if sys.platform != "win32":
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
