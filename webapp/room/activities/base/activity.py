"""The base class of activities: a state machine with settings, a phase, a state, actions and view models."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from sqlite3 import Row
from typing import Any, ClassVar

import msgspec
from msgspec.structs import asdict, replace

from webapp.errors import InputError, quote_text
from webapp.room.activities.base.context import ActivityContext
from webapp.room.activities.base.settings import Settings
from webapp.translations import N_

type FormFields = Mapping[str, str]
# Action tables map the name in a request's URL to its handler. A guest's handler also receives the guest's id.
type PresenterActions = dict[str, Callable[[FormFields], None]]
type GuestActions = dict[str, Callable[[int, FormFields], None]]

NO_SUCH_ACTIVITY_MESSAGE = N_("That round does not exist. The room may have been wiped.")


class State(msgspec.Struct, frozen=True, omit_defaults=True):
    """What changes while an activity runs. It is stored as JSON, so `field(name=...)` must keep a released key."""


@dataclass(frozen=True)
class ActivityView:
    """A kind's template receives this as `activity`, and `content` as `view`."""

    id: int
    kind: str
    phase: str
    settings: Settings
    content: object


class Activity[SettingsT: Settings = Any, StateT: State = Any]:
    settings_type: type[SettingsT]
    state_type: type[StateT]
    INITIAL_PHASE = "open"
    # The state fields that hold a model's name or a list of names. After a rename, each overrides the setting of the
    # same name, if there is one.
    MODEL_FIELDS: ClassVar[tuple[str, ...]] = ()

    def __init__(self, context: ActivityContext, row: Row) -> None:
        self.context = context
        self.id: int = row["id"]
        self.kind: str = row["kind"]
        self.settings = msgspec.json.decode(row["settings"], type=self.settings_type)
        self.phase: str = row["phase"]
        self.state = msgspec.json.decode(row["state"], type=self.state_type)
        self.revision: int = row["revision"]

    @classmethod
    def create_state(cls, context: ActivityContext, settings: SettingsT) -> StateT:
        """Return the initial state. An InputError prevents the activity from starting."""
        return cls.state_type()

    @property
    def presenter_actions(self) -> PresenterActions:
        return {}

    @property
    def guest_actions(self) -> GuestActions:
        return {}

    @property
    def next_action(self) -> str | None:
        """The presenter action that a clicker's "next" performs now. With None, a lesson advances instead."""
        return None

    @property
    def needs_guests(self) -> bool:
        """Whether phones on other pages get a notification to take part."""
        return self.phase == self.INITIAL_PHASE

    @property
    def current_settings(self) -> SettingsT:
        """`settings` with renamed models under their new names."""
        names = {field: getattr(self.state, field) for field in self.MODEL_FIELDS if hasattr(self.settings, field)}
        return replace(self.settings, **{field: name for field, name in names.items() if name})

    def build_phone_view(self, guest: int) -> object:
        """Return the view model of phone.html."""

    def build_projector_view(self) -> object:
        """Return the view model of projector.html."""

    def build_controls_view(self) -> object:
        """Return the view model of controls.html."""

    def wrap_view(self, content: object) -> ActivityView:
        return ActivityView(self.id, self.kind, self.phase, self.current_settings, content)

    def get_phone_version(self) -> object:
        """Return whatever phones show that can change without `update`. Every poll calls this, so keep it cheap."""
        return ""

    def get_projector_version(self) -> object:
        """Return whatever the projector shows that can change without a database write."""
        return ""

    def update(self, phase: str | None = None, **state_changes: object) -> None:
        """Store the changes and increment `revision`, which makes every phone and projector render again."""
        phase = phase or self.phase
        state = replace(self.state, **state_changes)
        if phase != self.phase or state != self.state:
            statement = "UPDATE activities SET phase = ?, state = ?, revision = revision + 1 WHERE id = ?"
            self.context.database.execute(statement, phase, msgspec.json.encode(state).decode(), self.id)
            self.state = state
            self.phase = phase
            self.revision += 1

    def handle_presenter_action(self, action: str, fields: FormFields) -> None:
        _get_handler(self.presenter_actions, action)(fields)

    def handle_guest_action(self, guest: int, action: str, fields: FormFields) -> None:
        _get_handler(self.guest_actions, action)(guest, fields)

    def matches_settings(self, settings: SettingsT) -> bool:
        """A renamed model also matches by its former name, unless another model has taken that name."""
        former_names = self._collect_model_names(self.settings) - self._collect_model_names(self.current_settings)
        return settings == self.current_settings or (
            settings == self.settings and former_names.isdisjoint(self.context.models.list_names())
        )

    def on_freeze(self) -> None:
        """Called on the current activity as a freeze begins."""

    def on_unfreeze(self) -> None:
        """Called on the frozen activity as the freeze ends."""

    def on_model_renamed(self, name: str, new_name: str) -> None:
        """Called on every activity, since a lesson can return to an earlier one."""
        for field in self.MODEL_FIELDS:
            value = getattr(self.state, field) or getattr(self.settings, field, None)
            if value == name:
                self.update(None, **{field: new_name})
            elif isinstance(value, list) and name in value:
                self.update(None, **{field: [new_name if item == name else item for item in value]})

    def on_model_deleted(self, name: str) -> None:
        """Called on the current and the frozen activity."""

    def _collect_model_names(self, settings: SettingsT) -> set[str]:
        values = [value for field, value in asdict(settings).items() if field in self.MODEL_FIELDS]
        return {name for value in values for name in ([value] if isinstance(value, str) else value)}


def _get_handler[Handler](actions: dict[str, Handler], action: str) -> Handler:
    if action not in actions:
        raise InputError(N_("This activity has no action %(name)s."), name=quote_text(action))
    return actions[action]
