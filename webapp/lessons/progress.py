"""The presenter's position in a lesson. It is stored in the room's database, so that it survives a restart."""

from contextlib import suppress

import msgspec

from webapp.errors import StorageError
from webapp.room.database import Database

SETTING_KEY = "lesson_place_1"
# The stored keys that differ from their attribute's name.
STORED_KEYS = {
    "lesson_name": "lesson",
    "group_id": "group",
    "session_id": "id",
    "step_number": "step",
    "activity_id": "activity",
    "press_count": "presses",
    "has_failed": "failed",
    "is_blank": "blank",
    "run_ids": "runs",
}


class LessonProgress(msgspec.Struct, frozen=True, rename=STORED_KEYS):
    lesson_name: str
    # A wipe changes the room's `group_id`, which ends the lesson.
    group_id: str
    # Random for each start of the lesson, so that it does not resume the activities of an earlier one.
    session_id: str
    step_number: int = 0
    # Unix time at which the step was entered.
    entered_at: float = 0
    activity_id: int = 0
    # The presses of Next that the step's figure has consumed.
    press_count: int = 0
    # The last press raised an error. A second failure skips the rest of the step.
    has_failed: bool = False
    is_blank: bool = False
    # The id of each step's training run, by step number.
    run_ids: dict[int, int] = msgspec.field(default_factory=dict)


def load_progress(database: Database) -> LessonProgress | None:
    stored_json = database.get_setting(SETTING_KEY)
    return msgspec.json.decode(stored_json, type=LessonProgress) if stored_json else None


def save_progress(database: Database, progress: LessonProgress | None) -> None:
    """Ignore a StorageError, so that a full disk does not stop the lesson. `database.failure` reports it."""
    with suppress(StorageError):
        database.set_setting(SETTING_KEY, msgspec.json.encode(progress).decode() if progress else "")
