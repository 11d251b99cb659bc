"""A room: the stores that share its database, and the wipe that resets them."""

import secrets
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from webapp.models.store import ModelStore
from webapp.room.access_keys import AccessKeys
from webapp.room.activities.base.context import ActivityContext
from webapp.room.activity_store import ActivityStore
from webapp.room.answers import AnswerStore
from webapp.room.database import Database
from webapp.room.drawings import DrawingStore
from webapp.room.moves import MoveStore
from webapp.room.scoreboard import Scoreboard
from webapp.room.visibility import Visibility
from webapp.training.live.run_store import RunStore

# An empty file that exists only during a wipe, so that the next start can finish one that was interrupted.
WIPE_MARKER = "wipe-in-progress"


def was_wipe_interrupted(data_directory: Path) -> bool:
    return any(data_directory.glob(WIPE_MARKER))


class Room:
    def __init__(self, data_directory: Path, models: ModelStore, runs: RunStore) -> None:
        self.models = models
        self.runs = runs
        # Held while the activity changes or the room is wiped.
        self.lock = threading.RLock()
        self.database = Database(data_directory)
        self.keys = AccessKeys(self.database)
        self.drawings = DrawingStore(self.database)
        self._wipe_marker = data_directory / WIPE_MARKER
        self.visibility = Visibility(self.database, self.drawings, runs)
        if was_wipe_interrupted(data_directory):
            self.wipe()
        else:
            self._open_group()

    def wipe(self) -> None:
        """Delete the group's runs, the shared list and the database. Models that were saved by name remain."""
        with self.lock:
            # A full disk must not prevent the wipe.
            with suppress(OSError):
                self._wipe_marker.touch()
            try:
                # Callbacks run last to first, and each runs even if an earlier one fails.
                with ExitStack() as steps:
                    steps.callback(self.visibility.erase_database)
                    steps.callback(self.models.clear_shared)
                    steps.callback(self.runs.delete_own_data_runs)
            finally:
                # The presenter sees any failure and may continue, so the next start must not repeat the wipe.
                self._wipe_marker.unlink(missing_ok=True)
                self._open_group()

    def get_phone_version(self) -> str:
        """Return a string that changes whenever phones must render again. It needs no query."""
        activity = self.activities.current
        is_frozen = self.activities.frozen is not None
        return f"{self.group_id}-{activity.id}-{activity.revision}-{is_frozen:d}-{activity.get_phone_version()}"

    def get_projector_version(self) -> str:
        """Return a string that changes whenever the projector must render again."""
        database_version = f"{self._instance_id}-{self.database.change_count}-{bool(self.database.failure):d}"
        return f"{database_version}-{self.get_phone_version()}-{self.activities.projected.get_projector_version()}"

    def _open_group(self) -> None:
        # Keeps versions unique although `change_count` restarts at 0 with the server.
        self._instance_id = secrets.token_hex(4)
        # Identifies the attendees between two wipes. It is not secret.
        self.group_id = self.database.get_group_id()
        self.scoreboard = Scoreboard(self.drawings, self.database)
        context = ActivityContext(
            group_id=self.group_id,
            lock=self.lock,
            database=self.database,
            keys=self.keys,
            drawings=self.drawings,
            answers=AnswerStore(self.database),
            moves=MoveStore(self.database),
            scoreboard=self.scoreboard,
            visibility=self.visibility,
            models=self.models,
            runs=self.runs,
        )
        self.activities = ActivityStore(context)
