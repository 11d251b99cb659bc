import json
import sqlite3
from contextlib import closing

import msgspec
import pytest

from webapp.models.prediction import Verdict
from webapp.room.activities.base.teaching import Attempt, TeachingState
from webapp.room.activities.class_vs_machine import ClassVsMachineState
from webapp.room.activity_migration import migrate_activities


@pytest.fixture
def database():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE activities (id INTEGER PRIMARY KEY, kind TEXT, state TEXT)")
        connection.execute("CREATE TABLE answers (activity INTEGER, question INTEGER, guest INTEGER, value TEXT)")
        yield connection


def migrate_state(database, state, state_type):
    database.execute("INSERT INTO activities VALUES (1, '', ?)", (json.dumps(state),))
    migrate_activities(database)
    return msgspec.json.decode(database.execute("SELECT state FROM activities").fetchone()[0], type=state_type)


def test_moves_leave_answers_table_but_swaps_and_votes_remain(database):
    database.execute("INSERT INTO activities VALUES (1, 'be_the_network', '{}'), (2, 'class_vs_machine', '{}')")
    kept = [(1, 0, 5, "3"), (2, 1, 5, '"7"')]
    move = (1, 1, 5, json.dumps([3, 0.1 + 0.2, 1.5, 1.25, 1e9]))
    database.executemany("INSERT INTO answers VALUES (?, ?, ?, ?)", [*kept, move])
    migrate_activities(database)
    assert database.execute("SELECT * FROM answers").fetchall() == kept
    assert database.execute("SELECT * FROM moves").fetchall() == [(1, 1, 5, None, 3, 0.1 + 0.2, 1.5, 1.25, 1e9)]


def test_attempt_arrays_become_objects(database):
    state = {"attempts": [["a", 9, [1, 2], True], ["b", 4, [3], False, [7], 0.97]], "done": ["reveal"]}
    expected = TeachingState([Attempt("a", 9, [1, 2], True), Attempt("b", 4, [3], False, [7], 0.97)], ["reveal"])
    assert migrate_state(database, state, TeachingState) == expected


def test_machine_labels_become_verdicts(database):
    state = {"samples": ["test-0"], "machine": ["7"], "mnist": 0.97, "question": 0, "picked": {"0": "1"}}
    migrated = migrate_state(database, state, ClassVsMachineState)
    assert (migrated.verdicts, migrated.picked) == ([Verdict("sure", "7")], {0: "1"})
