"""Open the room's SQLite file: create it, check its integrity, and migrate it to the newest format."""

import json
import sqlite3
import struct
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from webapp.errors import StorageError
from webapp.models.atomic import remove_partial_files, write_atomically
from webapp.preprocessing.normalization import PIXEL_COUNT
from webapp.room.migrations import MIGRATIONS
from webapp.room.random_keys import generate_keys
from webapp.translations import N_

SCHEMA_PATH = Path(__file__).with_name("schema.sql")
# The write-ahead log and its shared-memory index.
LOG_SUFFIXES = ("-wal", "-shm")
RESERVED_BYTES = 128_000
# Of SQLite's 100-byte header: the magic string, user_version, and 20 reserved bytes that are always zero.
HEADER = struct.Struct(">16s44xi8x20s8x")
MAGIC = b"SQLite format 3\0"
JSON_COLUMNS = {("drawings", "strokes"), ("activities", "settings"), ("activities", "state"), ("answers", "value")}


def connect(path: Path) -> sqlite3.Connection:
    connection = _open_connection(path)
    try:
        # Without fullfsync, macOS reports a write as done while it is still in the drive's cache.
        for setting in "journal_mode = WAL", "synchronous = FULL", "fullfsync = ON", "secure_delete = ON":
            connection.execute(f"PRAGMA {setting}")
        _prepare_database(connection)
    except sqlite3.DatabaseError:
        connection.close()
        raise
    return connection


def create_in_memory(rows_by_table: Mapping[str, Sequence[sqlite3.Row]]) -> sqlite3.Connection:
    """Return a database in the newest format, with new keys and `rows_by_table`, whose rows have two columns."""
    database = _open_connection(":memory:")
    database.executescript(SCHEMA_PATH.read_text("utf-8"))
    database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
    database.execute("INSERT INTO room VALUES (?, ?, ?, lower(hex(randomblob(6))), NULL, NULL)", generate_keys())
    for table, rows in rows_by_table.items():
        database.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)
    _prepare_database(database)
    return database


def copy_to_memory(path: Path) -> sqlite3.Connection:
    database = _open_connection(":memory:")
    with _connect_without_writing(path) as source:
        source.backup(database)
    _prepare_database(database)
    return database


def write_file(database: sqlite3.Connection, path: Path) -> None:
    """Create `path` atomically from an in-memory `database`. This needs no space for a log."""
    # An interrupted erasure leaves a log without its file, or a partial file.
    for suffix in LOG_SUFFIXES:
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    remove_partial_files(path.parent)
    # The file holds the presenter's secret.
    write_atomically(path, database.serialize(), mode=0o600)


def check_version(path: Path) -> None:
    """Raise StorageError for a later format, whose integrity this version cannot check. No file is modified."""
    version = _read_header_version(path)
    # A later Glassnet that was killed may have left its migration in the log.
    if 0 < version <= len(MIGRATIONS) and Path(f"{path}-wal").exists():
        with suppress(sqlite3.DatabaseError), _connect_without_writing(path) as database:
            version = _get_version(database)
    if version > len(MIGRATIONS):
        raise StorageError(
            N_("%(path)s is in format %(version)s, and this Glassnet reads up to %(newest)s. Update it."),
            path=path,
            version=version,
            newest=len(MIGRATIONS),
        )


def is_damaged(path: Path) -> bool:
    # SQLite would take an empty file for a new database, and delete its log.
    if path.stat().st_size < HEADER.size:
        return True
    try:
        with _connect_without_writing(path) as database:
            return not _is_intact(database)
    except UnicodeDecodeError, json.JSONDecodeError:
        return True
    except sqlite3.DatabaseError as error:
        if not error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            raise
        return True


def quarantine_file(path: Path) -> Path:
    """Rename the damaged `path` and its logs to an unused, timestamped name, and return the new path."""
    stem = f"{path.stem}-damaged-{time.strftime('%Y%m%d-%H%M%S')}"
    candidates = (path.with_stem(f"{stem}-{number}" if number > 1 else stem) for number in count(1))
    new_path = next(candidate for candidate in candidates if not candidate.exists())
    for suffix in *LOG_SUFFIXES, "":
        if Path(f"{path}{suffix}").exists():
            Path(f"{path}{suffix}").rename(f"{new_path}{suffix}")
    return new_path


def list_quarantined_files(path: Path) -> list[Path]:
    return sorted(file for file in path.parent.glob(f"{path.stem}-damaged-*") if file.is_file())


def reserve_space(path: Path) -> None:
    """Write RESERVED_BYTES to `path`. An erasure deletes it, so that the next group can start on a full disk."""
    try:
        path.write_bytes(bytes(RESERVED_BYTES))
    except OSError:
        with suppress(OSError):
            path.unlink()


def _open_connection(path: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    database.row_factory = sqlite3.Row
    return database


@contextmanager
def _connect_without_writing(path: Path) -> Iterator[sqlite3.Connection]:
    """With an exclusive lock SQLite keeps the log's index in memory, so this works on a full disk."""
    with closing(sqlite3.connect(path, timeout=0)) as database:
        database.setconfig(sqlite3.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE)
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        try:
            _get_version(database)
        except sqlite3.OperationalError:
            # Another connection has the file open, so the index exists on disk.
            database.execute("PRAGMA locking_mode = NORMAL")
            database.execute("PRAGMA busy_timeout = 5000")
        yield database


def _read_header_version(path: Path) -> int:
    """Return 0 if the header is truncated or overwritten."""
    with path.open("rb") as file:
        magic, version, reserved = HEADER.unpack(file.read(HEADER.size).ljust(HEADER.size, b"\xff"))
    return int(version) if magic == MAGIC and not any(reserved) else 0


def _get_version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _prepare_database(database: sqlite3.Connection) -> None:
    """Migrate `database` and give it a current activity, so that opening the room needs no further write."""
    _apply_migrations(database)
    if database.execute("SELECT activity FROM room").fetchone()[0] is None:
        with database:
            database.execute("BEGIN IMMEDIATE")
            database.execute("INSERT INTO activities (kind, settings, phase) VALUES ('free_drawing', '{}', 'open')")
            database.execute("UPDATE room SET activity = last_insert_rowid()")


def _apply_migrations(database: sqlite3.Connection, target_version: int | None = None) -> None:
    """Migrate to `target_version`, by default the newest, in one transaction."""
    version = _get_version(database)
    if pending := MIGRATIONS[version:target_version]:
        with database:
            database.execute("BEGIN IMMEDIATE")
            for migration in pending:
                migration(database)
            database.execute(f"PRAGMA user_version = {version + len(pending)}")


def _list_columns(database: sqlite3.Connection) -> set[tuple[str, str]]:
    """Return (table, column) pairs."""
    query = "SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c WHERE m.type = 'table'"
    return {(table, column) for table, column in database.execute(query)}


def _is_intact(database: sqlite3.Connection) -> bool:
    database.text_factory = bytes.decode
    version = _get_version(database)
    if not 0 < version <= len(MIGRATIONS) or database.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
        return False
    with closing(_open_connection(":memory:")) as reference:
        _apply_migrations(reference, version)
        columns = _list_columns(reference)
    if not columns <= _list_columns(database):
        return False
    # integrity_check covers only the structure. Reading every row also finds invalid UTF-8.
    for table in {table for table, _column in columns}:
        for _row in database.execute(f"SELECT * FROM {table}"):
            pass
    for table, column in columns & JSON_COLUMNS:
        # json_valid is fast but stricter than Python's parser, which therefore confirms each failure.
        for (value,) in database.execute(f"SELECT {column} FROM {table} WHERE NOT json_valid({column})"):
            json.loads(value)
    has_keys = database.execute("SELECT 1 FROM room").fetchone()
    has_wrong_size = database.execute("SELECT 1 FROM drawings WHERE length(pixels) != ?", (PIXEL_COUNT,)).fetchone()
    return bool(has_keys and not has_wrong_size)
