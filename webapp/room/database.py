"""The room's SQLite database. Every write is durable before its call returns."""

import errno
import json
import shutil
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from webapp.errors import StorageError, describe_os_error
from webapp.room import database_file
from webapp.translations import N_

# Preserving sqlite_sequence means that no id is reused.
PRESERVED_TABLES = ("settings", "sqlite_sequence")


class Database:
    """A read connection and a write connection, so that reads never wait for an fsync.

    SQLite needs free space even to read the file. Without any, reads are served from an in-memory snapshot, and each
    transaction first tries to reopen the file.
    """

    def __init__(self, data_dir: Path) -> None:
        self.path = data_dir / "room.sqlite3"
        self._reserve_path = data_dir / "glassnet.reserve"
        # The latest failure, until a write succeeds.
        self.failure: StorageError | None = None
        # Set if this start found the file damaged, until the next erasure.
        self.damage_warning: StorageError | None = None
        # Counts the transactions that changed a row.
        self.change_count = 0
        self._read_lock = threading.Lock()
        self._write_lock = threading.Lock()
        self._connections: dict[str, sqlite3.Connection] = {}
        self._snapshot: sqlite3.Connection | None = None
        with self._convert_errors():
            if self.path.exists():
                database_file.check_version(self.path)
                if database_file.is_damaged(self.path):
                    self.damage_warning = _describe_damage(database_file.quarantine_file(self.path))
            self._open_file_or_snapshot()
        database_file.reserve_space(self._reserve_path)

    @property
    def damaged_files(self) -> list[Path]:
        """The files that any start has quarantined, including their logs. `erase` deletes them."""
        return database_file.list_quarantined_files(self.path)

    def fetch_rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self._read_lock, self._convert_errors():
            return self._get_reader().execute(query, values).fetchall()

    def fetch_columns(self, names: Sequence[str], source: str, *values: object) -> list[list[Any]]:
        """Return a list of values for each of the columns `names` in `source`, the SQL after FROM.

        The result is fetched as one row, because sqlite3 releases the GIL for each row, which stalls a busy server.
        """
        aggregates = ", ".join(f"json_group_array({name})" for name in names)
        query = f"SELECT {aggregates} FROM (SELECT {', '.join(names)} FROM {source})"
        return [json.loads(column) for column in self.fetch_rows(query, *values)[0]]

    @contextmanager
    def begin_transaction(self) -> Iterator[sqlite3.Connection]:
        """Yield the write connection in a `BEGIN IMMEDIATE` transaction. Commit, or roll back on an exception."""
        with self._write_lock, self._convert_errors():
            if "writer" not in self._connections:
                with self._read_lock:
                    self._open_file()
            with self._connections["writer"] as writer:
                initial_count = writer.total_changes
                writer.execute("BEGIN IMMEDIATE")
                yield writer
            if writer.total_changes > initial_count:
                self.failure = None
                self.change_count += 1

    def execute(self, statement: str, *values: object) -> None:
        with self.begin_transaction() as writer:
            writer.execute(statement, values)

    def get_group_id(self) -> str:
        return self.fetch_rows("SELECT group_id FROM room")[0][0]

    def get_setting(self, name: str) -> str | None:
        rows = self.fetch_rows("SELECT value FROM settings WHERE name = ?", name)
        return rows[0]["value"] if rows else None

    def set_setting(self, name: str, value: str) -> None:
        self.execute("REPLACE INTO settings VALUES (?, ?)", name, value)

    def erase(self) -> None:
        """Replace the database with a new one that has new keys and only the rows of PRESERVED_TABLES.

        Deleting rows would need free space and leave copies in the write-ahead log, so this deletes the file. That is
        atomic: after a crash the file is either intact or absent, and the next start deletes any orphaned log.
        """
        with self._write_lock, self._read_lock, self._convert_errors():
            preserved_rows = {}
            for table in PRESERVED_TABLES:
                # A file that was damaged while open must still be erasable.
                with suppress(sqlite3.DatabaseError):
                    preserved_rows[table] = self._get_reader().execute(f"SELECT * FROM {table}").fetchall()
            self._disconnect()
            self._discard_snapshot()
            self.path.unlink(missing_ok=True)
            self._snapshot = database_file.create_in_memory(preserved_rows)
            for path in self._reserve_path, *self.damaged_files:
                path.unlink(missing_ok=True)
            self.failure = None
            self.damage_warning = None
            self.change_count += 1
            self._open_file_or_snapshot()

    def close(self) -> None:
        """Closing the last connection checkpoints the write-ahead log, which leaves a single file."""
        with self._write_lock, self._read_lock:
            with suppress(OSError):
                self._reserve_path.unlink()
            self._disconnect()
            self._discard_snapshot()

    def _get_reader(self) -> sqlite3.Connection:
        if not (self._snapshot or self._connections):
            self._open_file_or_snapshot()
        return self._snapshot or self._connections["reader"]

    def _open_file_or_snapshot(self) -> None:
        try:
            self._open_file()
        except (OSError, sqlite3.DatabaseError) as error:
            if not (_is_write_error(error) or self._is_disk_full()):
                raise
            self._snapshot = self._snapshot or database_file.copy_to_memory(self.path)
            self.failure = self._describe_failure(error)

    def _open_file(self) -> None:
        if not self.path.exists():
            self._snapshot = self._snapshot or database_file.create_in_memory({})
            database_file.write_file(self._snapshot, self.path)
        try:
            for role in "writer", "reader":
                self._connections[role] = database_file.connect(self.path)
        except sqlite3.DatabaseError:
            self._disconnect()
            raise
        self._discard_snapshot()

    def _disconnect(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    def _discard_snapshot(self) -> None:
        if self._snapshot:
            self._snapshot.close()
            self._snapshot = None

    @contextmanager
    def _convert_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.DatabaseError) as error:
            self.failure = self._describe_failure(error)
            raise self.failure from None

    def _describe_failure(self, error: OSError | sqlite3.DatabaseError) -> StorageError:
        reason = describe_os_error(error) if isinstance(error, OSError) else str(error)
        return StorageError(
            N_("The disk is full, so nothing more can be kept in %(path)s. Delete some files to make space.")
            if self._is_disk_full()
            else N_("The room cannot be kept in %(path)s: %(reason)s. Put that right, or choose another --data-dir."),
            path=self.path,
            reason=reason,
        )

    def _is_disk_full(self) -> bool:
        """SQLite often reports a full disk only as "disk I/O error"."""
        try:
            return shutil.disk_usage(self.path.parent).free < 1_000_000
        except OSError:
            return False


def _is_write_error(error: OSError | sqlite3.DatabaseError) -> bool:
    """Return whether a full disk, a quota or a file size limit can cause `error`."""
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR"))


def _describe_damage(path: Path) -> StorageError:
    if path.stat().st_size:
        message = N_(
            "The room's file was damaged, so this is a new, empty room, and phones must join again. "
            "The damaged file is kept as %(path)s until you wipe the room."
        )
    else:
        message = N_(
            "The room's file was empty (0 bytes), so this is a new room, and phones must join again. "
            "If you copied a running room, copy it again with its -wal file. "
            "The empty file is kept as %(path)s until you wipe the room."
        )
    return StorageError(message, path=path)
