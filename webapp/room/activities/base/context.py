"""The parts of a room that activities use."""

import json
from dataclasses import dataclass
from threading import RLock

from webapp.errors import InputError
from webapp.models.model import Model
from webapp.models.store import ModelStore
from webapp.room.access_keys import AccessKeys
from webapp.room.answers import AnswerStore
from webapp.room.database import Database
from webapp.room.drawings import ROOM_IS_FROZEN_MESSAGE, DrawingStore
from webapp.room.moves import MoveStore
from webapp.room.scoreboard import Scoreboard
from webapp.room.visibility import Visibility
from webapp.training.live.run_store import RunStore
from webapp.translations import N_

NOT_A_DIGIT_MODEL_MESSAGE = N_("%(name)s does not read digits. Choose a model that does.")


@dataclass(kw_only=True)
class ActivityContext:
    group_id: str
    lock: RLock
    database: Database
    keys: AccessKeys
    drawings: DrawingStore
    answers: AnswerStore
    moves: MoveStore
    scoreboard: Scoreboard
    visibility: Visibility
    models: ModelStore
    runs: RunStore
    # The activity that the projector keeps showing during a freeze. Only ActivityStore sets it.
    frozen_activity_id: int | None = None

    @property
    def is_frozen(self) -> bool:
        return self.frozen_activity_id is not None

    def check_not_frozen(self) -> None:
        if self.is_frozen:
            raise InputError(ROOM_IS_FROZEN_MESSAGE)

    def get_digit_model(self, name: str) -> Model:
        """Raise an InputError unless the model `name` exists and its classes are the ten digits."""
        model = self.models.get(name)
        if not model.reads_digits:
            raise InputError(NOT_A_DIGIT_MODEL_MESSAGE, name=name)
        return model

    def is_trained_on_group(self, model: Model) -> bool:
        return model.metadata.get("group") == self.group_id

    def find_latest_list(self, key: str) -> list[str]:
        """Return the list under `key` in the state of the newest activity that has one, or an empty list."""
        query = "SELECT json_extract(state, ?1) FROM activities WHERE json_type(state, ?1) = 'array' ORDER BY id DESC"
        rows = self.database.fetch_rows(f"{query} LIMIT 1", f"$.{key}")
        return json.loads(rows[0][0]) if rows else []
