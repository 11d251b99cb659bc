"""Guests' answers, such as votes: one JSON value for each activity, question index and guest."""

import json
from typing import Any

from webapp.room.database import Database


class AnswerStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def set(self, activity_id: int, guest: int, value: str | int, question_index: int = 0) -> None:
        statement = "REPLACE INTO answers VALUES (?, ?, ?, ?)"
        self._database.execute(statement, activity_id, question_index, guest, json.dumps(value))

    def get(self, activity_id: int, guest: int, question_index: int = 0) -> Any:
        query = "SELECT value FROM answers WHERE activity = ? AND question = ? AND guest = ?"
        rows = self._database.fetch_rows(query, activity_id, question_index, guest)
        return json.loads(rows[0]["value"]) if rows else None

    def get_by_guest(self, activity_id: int, question_index: int = 0) -> dict[int, Any]:
        """Return the answers of all guests who have not been removed."""
        source = "answers WHERE activity = ? AND question = ? AND guest NOT IN (SELECT id FROM guests WHERE removed)"
        guests, values = self._database.fetch_columns(("guest", "value"), source, activity_id, question_index)
        return dict(zip(guests, map(json.loads, values), strict=True))
