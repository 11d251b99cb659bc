"""The activity of a lesson step that has only a figure. Phones show its sentence and a drawing pad."""

from webapp.models.store import BUNDLED_MODELS, DEFAULT_MODEL
from webapp.room.activities.base.activity import State
from webapp.room.activities.base.drawing import DrawingActivity
from webapp.room.activities.base.settings import Settings


class LessonStepSettings(Settings, frozen=True):
    model: str = DEFAULT_MODEL


class LessonStepState(State, frozen=True):
    model: str | None = None


class LessonStep(DrawingActivity[LessonStepSettings, LessonStepState]):
    settings_type = LessonStepSettings
    state_type = LessonStepState
    MODEL_FIELDS = ("model",)

    @property
    def needs_guests(self) -> bool:
        return False

    @property
    def live_model(self) -> str:
        return self.settings.model if self.settings.model in BUNDLED_MODELS else DEFAULT_MODEL

    def get_current_model_name(self, name: str) -> str:
        """Return the new name of the model `name` if it is this step's model and has been renamed, or else `name`."""
        return self.current_settings.model if name == self.settings.model else name
