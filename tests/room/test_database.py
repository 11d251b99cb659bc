import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.server import REPOSITORY_ROOT, limit_file_size
from webapp.errors import StorageError
from webapp.room.access_keys import AccessKeys
from webapp.room.database import Database
from webapp.room.migrations import MIGRATIONS

SECRET = "only-this-group-knows"


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path)) as database:
        yield database


def add_guests(database, count):
    with database.begin_transaction() as writer:
        writer.executemany("INSERT INTO guests (token) VALUES (?)", [(f"{SECRET}-{n:0200}",) for n in range(count)])


def list_files_with_secret(directory):
    return [path.name for path in directory.iterdir() if SECRET.encode() in path.read_bytes()]


def test_close_leaves_a_single_private_file(database, tmp_path):
    add_guests(database, 3)
    assert AccessKeys(database).count_guests() == 3
    database.close()
    assert list(tmp_path.iterdir()) == [database.path]
    assert sys.platform == "win32" or database.path.stat().st_mode & 0o077 == 0
    with closing(Database(tmp_path)) as reopened:
        assert (AccessKeys(reopened).count_guests(), reopened.damaged_files) == (3, [])


def describe_schema(connection):
    """Return the SQL of every table and index by name, without comments or whitespace."""
    rows = connection.execute("SELECT name, sql FROM sqlite_master WHERE sql NOT NULL")
    return {name: re.sub(r"--.*|\s", "", sql) for name, sql in rows}


def test_schema_file_matches_the_migrations(database, tmp_path):
    migrated_path = tmp_path / "migrated" / "room.sqlite3"
    migrated_path.parent.mkdir()
    with closing(sqlite3.connect(migrated_path)) as migrated, closing(sqlite3.connect(database.path)) as created:
        migrated.executescript(Path(__file__).with_name("format-1.sql").read_text())
        Database(migrated_path.parent).close()
        assert describe_schema(created) == describe_schema(migrated)
        assert {each.execute("PRAGMA user_version").fetchone() for each in (created, migrated)} == {(len(MIGRATIONS),)}


def test_failed_migration_rolls_back(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "room.sqlite3")) as old:
        old.executescript(Path(__file__).with_name("format-1.sql").read_text())
        before = list(old.iterdump())
        keys = old.execute("SELECT presenter_secret, join_key, join_code FROM room").fetchall()
        with monkeypatch.context() as patch, pytest.raises(StorageError):
            patch.setattr("webapp.room.database_file.MIGRATIONS", [*MIGRATIONS, lambda new: new.execute("fail")])
            Database(tmp_path)
        assert list(old.iterdump()) == before
    with closing(Database(tmp_path)) as database:
        assert [AccessKeys(database).get_keys()] == keys
        assert database.fetch_rows("PRAGMA user_version")[0][0] == len(MIGRATIONS)


def test_newer_format_is_rejected_and_unmodified(database, tmp_path):
    database.execute("PRAGMA user_version = 99")
    database.close()
    before = database.path.read_bytes()
    with pytest.raises(StorageError, match="format 99"):
        Database(tmp_path)
    assert database.path.read_bytes() == before


CORRUPTIONS = {
    "header": lambda data: b"precious" * 8 + data[64:],
    "schema": lambda data: data.replace(b"CREATE TABLE", b"CRAETE TABLE"),
    "zeroed pages": lambda data: data[: len(data) // 2] + bytes(8192) + data[len(data) // 2 + 8192 :],
    "truncated": lambda data: data[: len(data) // 2],
    "invalid UTF-8": lambda data: data.replace(b"a setting", b"a \xff\xfetting"),
}


@pytest.mark.parametrize("kind", CORRUPTIONS)
def test_damaged_file_is_quarantined_and_replaced(database, tmp_path, kind):
    add_guests(database, 1000)
    database.set_setting("name", "a setting")
    database.close()
    damaged = CORRUPTIONS[kind](database.path.read_bytes())
    database.path.write_bytes(damaged)
    with closing(Database(tmp_path)) as reopened:
        assert reopened.damaged_files[0].read_bytes() == damaged
        AccessKeys(reopened).admit_guest()
        assert AccessKeys(reopened).count_guests() == 1


@pytest.mark.parametrize("statement", ["DROP TABLE answers", "DELETE FROM room", "UPDATE activities SET state = '{'"])
def test_valid_sqlite_file_with_invalid_content_is_quarantined(database, tmp_path, statement):
    database.execute(statement)
    database.close()
    with closing(Database(tmp_path)) as reopened:
        assert "was damaged" in str(reopened.damage_warning)


def test_zero_byte_file_is_reported_and_its_log_is_kept(tmp_path):
    (tmp_path / "room.sqlite3").touch()
    (tmp_path / "room.sqlite3-wal").write_text(SECRET)
    with closing(Database(tmp_path)) as database:
        assert "empty (0 bytes)" in str(database.damage_warning)
        assert [path.read_text() for path in database.damaged_files] == ["", SECRET]


def test_erase_deletes_files_quarantined_by_earlier_starts(tmp_path):
    for _ in range(2):
        for suffix in "", "-wal", "-shm":
            (tmp_path / f"room.sqlite3{suffix}").write_text(SECRET * 20)
        Database(tmp_path).close()
    with closing(Database(tmp_path)) as database:
        assert database.damage_warning is None
        assert sorted(path.name for path in database.damaged_files) == sorted(list_files_with_secret(tmp_path))
        assert len(database.damaged_files) == 6
        database.erase()
        assert (database.damaged_files, list_files_with_secret(tmp_path)) == ([], [])


@pytest.mark.parametrize("is_logged", [False, True])
@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE activities SET state = CAST(x'fffe' AS TEXT)",
        "DROP TABLE drawings",
        "UPDATE sqlite_master SET sql = sql || ' FUTURE SYNTAX' WHERE name = 'guests'",
    ],
)
def test_newer_format_that_looks_damaged_is_rejected_and_unmodified(database, tmp_path, statement, is_logged):
    database.close()
    with closing(sqlite3.connect(database.path)) as later:
        later.setconfig(sqlite3.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, is_logged)
        later.executescript(f"PRAGMA user_version = 41; PRAGMA writable_schema = ON; {statement}")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(StorageError, match="format 41"):
        Database(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_erase_preserves_only_settings_and_id_sequences(database, tmp_path):
    keys = AccessKeys(database)
    before = keys.get_keys()
    add_guests(database, 5)
    database.set_setting("guest_host", "10.0.0.7")
    assert list_files_with_secret(tmp_path)
    database.erase()
    assert not list_files_with_secret(tmp_path)
    assert not set(before) & set(keys.get_keys())
    assert (keys.count_guests(), keys.find_guest(keys.admit_guest()).id, database.get_setting("guest_host")) == (
        0,
        6,
        "10.0.0.7",
    )


def test_erase_frees_space_even_if_the_room_was_empty(database, tmp_path):
    def measure_disk_usage():
        return sum(path.stat().st_size for path in tmp_path.iterdir())

    before = measure_disk_usage()
    database.erase()
    AccessKeys(database).admit_guest()
    assert measure_disk_usage() < before


def test_write_on_a_full_disk_rolls_back_and_erase_succeeds(database, tmp_path):
    keys = AccessKeys(database)
    add_guests(database, 2000 - 1)
    with limit_file_size(200_000, os.getpid()):
        with pytest.raises(StorageError):
            keys.admit_guest()
        assert database.failure and keys.count_guests() == 1999
        database.erase()
        assert not database.failure and not list_files_with_secret(tmp_path)
        assert keys.find_guest(keys.admit_guest())


INTERRUPTED_ERASE_SCRIPT = """
import os, sys
from pathlib import Path
from webapp.room.database import Database

database, steps_left = Database(Path(sys.argv[1])), int(sys.argv[2])
database.execute("INSERT INTO guests (token) VALUES (?)", sys.argv[3])

def exit_at_file_operation(event, _):
    global steps_left
    steps_left -= event in ("open", "os.remove", "os.rename")
    if steps_left < 0:
        os._exit(9)

sys.addaudithook(exit_at_file_operation)
database.erase()
"""


def test_erase_is_atomic_if_killed_at_any_file_operation(tmp_path):
    guest_counts = []
    for steps in range(20):
        directory = tmp_path / str(steps)
        command = [sys.executable, "-c", INTERRUPTED_ERASE_SCRIPT, directory, str(steps), SECRET]
        status = subprocess.run(command, cwd=REPOSITORY_ROOT, timeout=60).returncode
        with closing(Database(directory)) as database:
            guest_counts.append(AccessKeys(database).count_guests())
            assert bool(list_files_with_secret(directory)) == bool(guest_counts[-1])
        if status != 9:
            break
    assert status == 0 and len(guest_counts) > 3
    assert guest_counts == [1] + [0] * (len(guest_counts) - 1)
