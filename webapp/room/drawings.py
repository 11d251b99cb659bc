"""The submitted drawings, with their labels and moderation states."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from sqlite3 import Row
from typing import Literal, NamedTuple

import numpy as np

from webapp.datasets.class_names import to_class_key
from webapp.datasets.dataset import Dataset
from webapp.errors import InputError
from webapp.models.prediction import Verdict
from webapp.network.layers import Array
from webapp.preprocessing.normalization import PIXEL_COUNT
from webapp.room.database import Database
from webapp.translations import N_

PRESENTER_GUEST_ID = 0
MAX_DRAWINGS_PER_GUEST = 200
MAX_DRAWINGS = 20_000
# A collection is a set of drawings that are scored or trained on together, across activities.
DIGIT_COLLECTION = "digits"
OWN_COLLECTION = "own"
# Adversarial examples, which are never scored or trained on.
FOOLING_COLLECTION = "fooling"

# Only an approved drawing is trained on or can be correct. The projector shows it once it is also revealed.
type DrawingState = Literal["approved", "waiting", "hidden", "removed"]
ROOM_IS_FROZEN_MESSAGE = N_("The room is frozen. Unfreeze it first.")


class Drawing(NamedTuple):
    id: int
    guest: int
    activity: int
    collection: str
    # The class in the prompt. `label` equals it until the presenter corrects the label.
    asked: str | None
    label: str | None
    state: DrawingState
    revealed: bool


class NewDrawing(NamedTuple):
    guest: int
    send_key: str
    activity: int
    collection: str
    asked: str | None
    state: DrawingState
    revealed: bool
    pixels: bytes
    strokes: str


# The state "removed" is derived and not stored, so that removing a guest is reversible.
DRAWINGS_SUBQUERY = """(
    SELECT id, guest, send_key, activity, collection, asked, label, revealed, pixels, strokes, status, best, rival,
    reason, CASE WHEN guest IN (SELECT id FROM guests WHERE removed) THEN 'removed' ELSE state END AS state
    FROM drawings
)"""
BATCH_SIZE = 500


class DrawingStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, drawing: NewDrawing, verdict: Verdict | None) -> int:
        """Insert `drawing` and return its id. Idempotent for the same `guest` and `send_key`, so a phone can retry."""
        with self._database.begin_transaction() as writer:
            duplicate_query = "SELECT id FROM drawings WHERE guest = ? AND send_key = ?"
            if row := writer.execute(duplicate_query, (drawing.guest, drawing.send_key)).fetchone():
                return int(row["id"])
            count_query = "SELECT count(*), (SELECT count(*) FROM drawings) FROM drawings WHERE guest = ?"
            guest_drawing_count, total_count = writer.execute(count_query, (drawing.guest,)).fetchone()
            if guest_drawing_count >= MAX_DRAWINGS_PER_GUEST and drawing.guest != PRESENTER_GUEST_ID:
                raise InputError(
                    N_("You have sent %(limit)s drawings, which is the limit. Thank you!"), limit=MAX_DRAWINGS_PER_GUEST
                )
            if total_count >= MAX_DRAWINGS:
                raise InputError(
                    N_("The room is full at %(limit)s drawings. The presenter can export and wipe it."),
                    limit=MAX_DRAWINGS,
                )
            columns = [*drawing._fields, "label", "status", "best", "rival", "reason"]
            statement = f"INSERT INTO drawings ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
            return writer.execute(statement, (*drawing, drawing.asked, *(verdict or [None] * 4))).lastrowid or 0

    def get(self, drawing_id: int) -> Drawing:
        return Drawing(*self._fetch_row(", ".join(Drawing._fields), drawing_id))

    def get_strokes(self, drawing_id: int) -> str:
        return str(self._fetch_row("strokes", drawing_id)[0])

    def get_initial_verdict(self, drawing_id: int) -> Verdict | None:
        row = self._fetch_row("status, best, rival, reason", drawing_id)
        return Verdict(*row) if row["status"] else None

    def load_pixels(self, drawing_ids: Sequence[int]) -> dict[int, bytes]:
        query = "SELECT id, pixels FROM drawings WHERE id IN (SELECT value FROM json_each(?))"
        return {row["id"]: row["pixels"] for row in self._database.fetch_rows(query, json.dumps(drawing_ids))}

    def find(self, **filters: object) -> list[Drawing]:
        """Return the drawings that match `filters`, newest first, as in `find(activity=3, state="approved")`."""
        source = f"{_build_source(filters)} ORDER BY id DESC"
        return list(
            map(Drawing, *self._database.fetch_columns(Drawing._fields, source, *filters.values()), strict=True)
        )

    def count(self, **filters: object) -> int:
        query = f"SELECT count(*) FROM {_build_source(filters)}"
        return int(self._database.fetch_rows(query, *filters.values())[0][0])

    def count_labels(self, **filters: object) -> Counter[str]:
        query = f"SELECT label, count(*) FROM {_build_source(filters)} AND label NOT NULL GROUP BY label"
        return Counter({row[0]: row[1] for row in self._database.fetch_rows(query, *filters.values())})

    def match_labels(self, classes: Iterable[str]) -> dict[str | None, str]:
        """Map each stored label that is a spelling of one of `classes` to that class, as "fish" to "Fish"."""
        class_by_key = {to_class_key(name): name for name in classes}
        return {
            label: class_by_key[key] for label in self.count_labels() if (key := to_class_key(label)) in class_by_key
        }

    def iterate_batches(self, **filters: object) -> Iterator[list[Row]]:
        """Yield the rows that match `filters`, oldest first, BATCH_SIZE at a time."""
        query = f"SELECT * FROM {_build_source(filters)} AND id > ? ORDER BY id LIMIT {BATCH_SIZE}"
        last_id = 0
        while rows := self._database.fetch_rows(query, *filters.values(), last_id):
            yield rows
            last_id = rows[-1]["id"]

    def build_dataset(
        self, classes: Sequence[str], selected_classes: Sequence[str], **filters: object
    ) -> tuple[Dataset, list[int]]:
        """Return the approved drawings of `selected_classes`, labeled by index in `classes`, and their ids."""
        excluded_collection = None if "collection" in filters else FOOLING_COLLECTION
        class_by_label = self.match_labels(selected_classes)
        rows = [
            row
            for row in chain.from_iterable(self.iterate_batches(state="approved", **filters))
            if row["label"] in class_by_label and row["collection"] != excluded_collection
        ]
        images = to_images(row["pixels"] for row in rows)
        labels = np.array([classes.index(class_by_label[row["label"]]) for row in rows], int)
        writers = np.array([row["guest"] for row in rows], int)
        return Dataset(images, labels, tuple(classes), writers), [row["id"] for row in rows]

    def approve(self, drawing_id: int, revealed: bool) -> None:
        self._database.execute(
            "UPDATE drawings SET state = 'approved', revealed = ? WHERE id = ?", revealed, drawing_id
        )

    def hide(self, drawing_id: int) -> None:
        self._database.execute("UPDATE drawings SET state = 'hidden' WHERE id = ?", drawing_id)

    def set_label(self, drawing_id: int, label: str | None) -> None:
        self._database.execute("UPDATE drawings SET label = ? WHERE id = ?", label, drawing_id)

    def reveal(self, drawing_ids: Iterable[int]) -> None:
        statement = "UPDATE drawings SET revealed = 1 WHERE id IN (SELECT value FROM json_each(?))"
        self._database.execute(statement, json.dumps(list(drawing_ids)))

    def reveal_after_freeze(self) -> None:
        self._database.execute(
            "UPDATE drawings SET revealed = 1 WHERE collection = ? AND NOT revealed", DIGIT_COLLECTION
        )

    def _fetch_row(self, columns: str, drawing_id: int) -> Row:
        rows = self._database.fetch_rows(f"SELECT {columns} FROM {DRAWINGS_SUBQUERY} WHERE id = ?", drawing_id)
        if not rows:
            raise InputError(N_("That drawing does not exist. The room may have been wiped."))
        return rows[0]


def to_images(blobs: Iterable[bytes]) -> Array:
    """Return a uint8 array of shape (count, 784)."""
    return np.frombuffer(b"".join(blobs), np.uint8).reshape(-1, PIXEL_COUNT)


def _build_source(filters: dict[str, object]) -> str:
    """Return the SQL after FROM, with a placeholder for each value of `filters`."""
    return f"{DRAWINGS_SUBQUERY} WHERE TRUE" + "".join(f" AND {name} = ?" for name in filters)
