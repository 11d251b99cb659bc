"""A group's activities, and which of them is current."""

from collections.abc import Mapping

import msgspec

from webapp.errors import InputError
from webapp.models.model import Model
from webapp.room.activities.base.activity import NO_SUCH_ACTIVITY_MESSAGE, Activity, FormFields
from webapp.room.activities.base.context import ActivityContext
from webapp.room.activities.base.gallery import GalleryActivity, load_scored_models
from webapp.room.activities.base.settings import Settings
from webapp.room.activities.registry import get_activity_class


class ActivityStore:
    """Activities are cached in memory, so that a phone's poll needs no query for them."""

    def __init__(self, context: ActivityContext) -> None:
        self.context = context
        self._database = context.database
        self._cache: dict[int, Activity] = {}
        row = self._database.fetch_rows("SELECT activity, frozen_activity FROM room")[0]
        context.frozen_activity_id = row["frozen_activity"]
        self.current = self.get(row["activity"])

    @property
    def frozen(self) -> Activity | None:
        """The activity that the projector keeps showing during a freeze."""
        activity_id = self.context.frozen_activity_id
        return None if activity_id is None else self.get(activity_id)

    @property
    def projected(self) -> Activity:
        return self.frozen or self.current

    def get(self, activity_id: int) -> Activity:
        if activity_id not in self._cache:
            rows = self._database.fetch_rows("SELECT * FROM activities WHERE id = ?", activity_id)
            if not rows:
                raise InputError(NO_SUCH_ACTIVITY_MESSAGE)
            self._cache.setdefault(activity_id, get_activity_class(rows[0]["kind"])(self.context, rows[0]))
        return self._cache[activity_id]

    def start(self, kind: str, values: Mapping[str, object], key: str | None = None) -> Activity:
        """Make an activity of `kind` with the settings `values` current.

        An earlier activity with the same `key`, kind and settings is resumed, with its phase and state. Without
        `key`, only the current activity is reused, and only in its initial phase.
        """
        settings = get_activity_class(kind).settings_type.parse(values)
        with self.context.lock:
            rows = self._database.fetch_rows("SELECT id FROM activities WHERE key = ? AND kind = ?", key, kind)
            candidates = [self.get(row["id"]) for row in rows]
            if key is None and self.current.kind == kind and self.current.phase == self.current.INITIAL_PHASE:
                candidates = [self.current]
            existing = next((activity for activity in candidates if activity.matches_settings(settings)), None)
            if existing:
                self._database.execute("UPDATE room SET activity = ?1 WHERE activity != ?1", existing.id)
            self.current = existing or self._create_activity(kind, settings, key)
            return self.current

    def handle_presenter_action(self, activity_id: int, action: str, fields: FormFields) -> None:
        """Ignore a request from a stale page, whose `activity_id` is no longer current."""
        with self.context.lock:
            if activity_id == self.current.id:
                self.current.handle_presenter_action(action, fields)

    def handle_guest_action(self, activity_id: int, guest: int, action: str, fields: FormFields) -> None:
        with self.context.lock:
            if activity_id == self.current.id and not self.frozen:
                self.current.handle_guest_action(guest, action, fields)

    def freeze(self) -> None:
        with self.context.lock:
            if not self.frozen:
                self.current.on_freeze()
                self._set_frozen_activity(self.current.id)

    def unfreeze(self) -> None:
        with self.context.lock:
            self.context.drawings.reveal_after_freeze()
            self.projected.on_unfreeze()
            self._set_frozen_activity(None)

    def handle_model_renamed(self, name: str, new_name: str) -> None:
        with self.context.lock:
            for row in self._database.fetch_rows("SELECT id FROM activities"):
                self.get(row["id"]).on_model_renamed(name, new_name)

    def handle_model_deleted(self, name: str) -> None:
        with self.context.lock:
            for activity in self.current, self.projected:
                activity.on_model_deleted(name)

    def get_scored_models(self) -> dict[str, Model]:
        """Return the models of the gallery on the projector, or else the presenter's last choice."""
        if isinstance(activity := self.projected, GalleryActivity):
            return activity.scored_models
        return load_scored_models(self.context, self.context.find_latest_list("scored"))

    def get_last_classes(self) -> list[str]:
        """Return the classes of the newest "own_classes" activity."""
        return self.context.find_latest_list("classes")

    def has_responses(self) -> bool:
        """Return whether any vote, move or show of hands is stored."""
        query = """SELECT EXISTS (SELECT * FROM answers) OR EXISTS (SELECT * FROM moves)
            OR EXISTS (SELECT * FROM activities WHERE json_type(state, '$.hands') NOT NULL)"""
        return bool(self._database.fetch_rows(query)[0][0])

    def _set_frozen_activity(self, activity_id: int | None) -> None:
        self._database.execute("UPDATE room SET frozen_activity = ?", activity_id)
        self.context.frozen_activity_id = activity_id

    def _create_activity(self, kind: str, settings: Settings, key: str | None) -> Activity:
        activity_class = get_activity_class(kind)
        settings_json = msgspec.json.encode(settings).decode()
        state_json = msgspec.json.encode(activity_class.create_state(self.context, settings)).decode()
        with self._database.begin_transaction() as writer:
            statement = "INSERT INTO activities (kind, key, settings, phase, state) VALUES (?, ?, ?, ?, ?)"
            values = kind, key, settings_json, activity_class.INITIAL_PHASE, state_json
            activity_id = writer.execute(statement, values).lastrowid
            writer.execute("UPDATE room SET activity = ?", (activity_id,))
        assert activity_id is not None
        return self.get(activity_id)
