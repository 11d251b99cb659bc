"""Migrations for files that earlier releases wrote. A new database is created from schema.sql instead.

The first N migrations produce format N. A released migration never changes: add another.
"""

from collections.abc import Callable
from sqlite3 import Connection

from webapp.room.activity_migration import migrate_activities
from webapp.room.random_keys import generate_keys


def create_tables(database: Connection) -> None:
    """Format 1. Only the integrity check runs this, to list the columns that a file must have."""
    for statement in (
        "CREATE TABLE room (presenter_secret TEXT NOT NULL, join_key TEXT NOT NULL, join_code TEXT NOT NULL,"
        " frozen_at INTEGER)",
        "CREATE TABLE guests (id INTEGER PRIMARY KEY AUTOINCREMENT, token TEXT NOT NULL UNIQUE,"
        " removed INTEGER NOT NULL DEFAULT 0)",
        "CREATE TABLE rounds (id INTEGER PRIMARY KEY AUTOINCREMENT, digit INTEGER, open INTEGER NOT NULL DEFAULT 1)",
        "CREATE TABLE drawings (id INTEGER PRIMARY KEY AUTOINCREMENT, guest INTEGER NOT NULL, send_key TEXT NOT NULL,"
        " round INTEGER NOT NULL, asked INTEGER, label INTEGER, digit INTEGER, verdict TEXT NOT NULL,"
        " state TEXT NOT NULL CHECK (state IN ('shown', 'waiting', 'hidden')),"
        " pixels BLOB NOT NULL, strokes TEXT NOT NULL, UNIQUE (guest, send_key))",
        "CREATE INDEX drawings_by_guest ON drawings (guest, round, asked)",
        "CREATE INDEX drawings_by_state ON drawings (state, id, round, label, guest)",
    ):
        database.execute(statement)


def add_settings_and_keys(database: Connection) -> None:
    database.execute("CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID")
    database.execute("INSERT INTO room SELECT ?, ?, ?, NULL WHERE NOT EXISTS (SELECT * FROM room)", generate_keys())


def add_activities(database: Connection) -> None:
    """Rounds become activities, labels become class names, and a verdict's text becomes four columns."""
    for statement in (
        "CREATE TABLE activities (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, key TEXT,"
        " settings TEXT NOT NULL, phase TEXT NOT NULL, state TEXT NOT NULL DEFAULT '{}',"
        " revision INTEGER NOT NULL DEFAULT 0)",
        "CREATE TABLE answers (activity INTEGER, question INTEGER, guest INTEGER, value TEXT NOT NULL,"
        " PRIMARY KEY (activity, question, guest)) WITHOUT ROWID",
        "ALTER TABLE drawings RENAME TO old_drawings",
        "CREATE TABLE drawings (id INTEGER PRIMARY KEY AUTOINCREMENT, guest INTEGER NOT NULL, send_key TEXT NOT NULL,"
        " activity INTEGER NOT NULL, collection TEXT NOT NULL, asked TEXT, label TEXT,"
        " state TEXT NOT NULL CHECK (state IN ('approved', 'waiting', 'hidden')), revealed INTEGER NOT NULL,"
        " status TEXT, best TEXT, rival TEXT, reason TEXT,"
        " pixels BLOB NOT NULL, strokes TEXT NOT NULL, UNIQUE (guest, send_key))",
        # The verdict was "7", "unsure: 7 or 1", "unsure: 7 or no digit" or "not a digit".
        """INSERT INTO drawings SELECT id, guest, send_key, round, 'digits', asked, label,
            replace(state, 'shown', 'approved'), id <= (SELECT coalesce(frozen_at, 1 << 62) FROM room),
            CASE WHEN digit NOT NULL THEN 'sure' WHEN verdict GLOB 'unsure*' THEN 'unsure' ELSE 'none' END,
            CASE WHEN verdict GLOB 'unsure*' THEN substr(verdict, 9, 1) ELSE digit END,
            CASE WHEN verdict GLOB 'unsure*[0-9]' THEN substr(verdict, -1) END,
            NULL, pixels, strokes FROM old_drawings""",
        # Round 0 was free drawing.
        "INSERT INTO activities (id, kind, settings, phase) SELECT 0, 'free_drawing', '{}', 'open'"
        " WHERE EXISTS (SELECT * FROM guests UNION ALL SELECT id, 0, 0 FROM drawings UNION ALL SELECT * FROM rounds)",
        """INSERT INTO activities (id, kind, settings, phase) SELECT id, 'digit_round',
            json_object('ask', CASE WHEN digit NOT NULL THEN json_array(CAST(digit AS TEXT))
                ELSE json_array('0', '1', '2', '3', '4', '5', '6', '7', '8', '9') END),
            CASE WHEN open AND id = (SELECT max(id) FROM rounds) THEN 'open' ELSE 'ended' END FROM rounds""",
        "ALTER TABLE room RENAME TO old_room",
        "CREATE TABLE room (presenter_secret TEXT NOT NULL, join_key TEXT NOT NULL, join_code TEXT NOT NULL,"
        " group_id TEXT NOT NULL, activity INTEGER, frozen_activity INTEGER)",
        """INSERT INTO room SELECT presenter_secret, join_key, join_code, lower(hex(randomblob(6))), activity,
            CASE WHEN frozen_at NOT NULL THEN activity END
            FROM old_room, (SELECT max(id) AS activity FROM activities WHERE phase = 'open')""",
        "DROP TABLE old_room",
        "DROP TABLE old_drawings",
        "DROP TABLE rounds",
        "CREATE INDEX drawings_listed ON drawings (collection, id, guest, activity, asked, label, state, revealed)",
    ):
        database.execute(statement)


def add_verdicts_and_moves(database: Connection) -> None:
    database.execute(
        "CREATE TABLE verdicts (model TEXT, drawing INTEGER, status TEXT NOT NULL, label TEXT, runner_up TEXT,"
        " reason TEXT, PRIMARY KEY (model, drawing)) WITHOUT ROWID"
    )
    migrate_activities(database)


MIGRATIONS: list[Callable[[Connection], None]] = [
    create_tables,
    add_settings_and_keys,
    add_activities,
    add_verdicts_and_moves,
]
