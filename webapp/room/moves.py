"""The moves of Be the network, in which each guest changes one weight at a time."""

from typing import NamedTuple

from webapp.room.database import Database


class Move(NamedTuple):
    guest: int
    # The idempotency key of the phone's request.
    request_key: str | None
    weight_index: int
    value: float
    error_before: float
    error_after: float
    time: float


class MoveStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, activity_id: int, number: int, move: Move) -> None:
        self._database.execute("REPLACE INTO moves VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", activity_id, number, *move)

    def list_moves(self, activity_id: int) -> list[Move]:
        """Return them oldest first. `fetch_columns` is not used, because SQLite's JSON rounds floats to 15 digits."""
        query = f"SELECT {', '.join(Move._fields)} FROM moves WHERE activity = ? ORDER BY number"
        return [Move(*row) for row in self._database.fetch_rows(query, activity_id)]
