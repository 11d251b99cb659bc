"""Allow one server for each data directory. The operating system releases the lock when the process exits."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from webapp.errors import InputError
from webapp.translations import N_

LOCK_FILE = "glassnet.lock"
ADDRESS_FILE = "glassnet.address"


@contextmanager
def lock_data_directory(directory: Path) -> Iterator[None]:
    lock = FileLock(directory / LOCK_FILE, timeout=0)
    try:
        directory.mkdir(parents=True, exist_ok=True)
        lock.acquire()
        (directory / ADDRESS_FILE).unlink(missing_ok=True)
    except Timeout:
        raise _build_locked_error(directory) from None
    except OSError:
        # Two servers cannot corrupt a read-only directory, and most pages still work.
        pass
    try:
        yield
    finally:
        lock.release()


def write_address_file(directory: Path, address: str) -> None:
    """Record `address` for the error message of a second server on `directory`."""
    with suppress(OSError):
        (directory / ADDRESS_FILE).write_text(address, "utf-8")


def _build_locked_error(directory: Path) -> InputError:
    with suppress(OSError):
        if address := (directory / ADDRESS_FILE).read_text("utf-8"):
            return InputError(
                N_(
                    "Glassnet is already running on the data folder %(folder)s, at %(address)s. "
                    "Use that copy, stop it, or choose another --data-dir."
                ),
                folder=directory,
                address=f"{address}/",
            )
    return InputError(
        N_(
            "Glassnet is already running on the data folder %(folder)s. "
            "Use that copy, stop it, or choose another --data-dir."
        ),
        folder=directory,
    )
