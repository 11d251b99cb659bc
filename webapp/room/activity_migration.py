"""The activities' part of the migration from room format 3 to 4."""

import json
from sqlite3 import Connection

ATTEMPT_KEYS = (
    "run_name",
    "drawing_count",
    "held_out_ids",
    "is_split_by_writer",
    "initial_predictions",
    "initial_mnist_accuracy",
)


def migrate_activities(database: Connection) -> None:
    _migrate_moves(database)
    _migrate_states(database)


def _migrate_moves(database: Connection) -> None:
    """Format 3 stored move N of Be the network as the answer to question N."""
    database.execute(
        "CREATE TABLE moves (activity INTEGER, number INTEGER, guest INTEGER NOT NULL, request_key TEXT,"
        " weight_index INTEGER NOT NULL, value REAL NOT NULL, error_before REAL NOT NULL, error_after REAL NOT NULL,"
        " time REAL NOT NULL, PRIMARY KEY (activity, number)) WITHOUT ROWID"
    )
    source = "answers WHERE question > 0 AND activity IN (SELECT id FROM activities WHERE kind = 'be_the_network')"
    rows = database.execute(f"SELECT activity, question, guest, value FROM {source}").fetchall()
    moves = [(*columns, *json.loads(value)) for *columns, value in rows]
    database.executemany("REPLACE INTO moves VALUES (?, ?, ?, NULL, ?, ?, ?, ?, ?)", moves)
    database.execute(f"DELETE FROM {source}")


def _migrate_states(database: Connection) -> None:
    """Format 3 stored attempts as arrays, and only the label of each verdict in Class against machine."""
    for activity_id, text in database.execute("SELECT id, state FROM activities").fetchall():
        state = json.loads(text)
        if "attempts" in state:
            state["attempts"] = [dict(zip(ATTEMPT_KEYS, values, strict=False)) for values in state["attempts"]]
        if "machine" in state:
            state["verdicts"] = [["sure", label] for label in state.pop("machine")]
        database.execute("UPDATE activities SET state = ? WHERE id = ?", (json.dumps(state), activity_id))
