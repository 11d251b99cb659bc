"""The base class of activities in which phones send drawings."""

from collections.abc import Sequence
from typing import Any

from webapp.datasets.dataset import DIGITS
from webapp.errors import InputError, quote_text
from webapp.models.prediction import Verdict, predict
from webapp.models.store import DEFAULT_MODEL, load_bundled_model
from webapp.preprocessing.pipeline import preprocess_strokes
from webapp.preprocessing.strokes import load_strokes
from webapp.room.activities.base.activity import NO_SUCH_ACTIVITY_MESSAGE, Activity, State
from webapp.room.activities.base.settings import Settings
from webapp.room.drawings import DIGIT_COLLECTION, NewDrawing
from webapp.translations import N_

MAX_STROKES_LENGTH = 32_000
MAX_KEY_LENGTH = 64


class DrawingActivity[SettingsT: Settings = Any, StateT: State = Any](Activity[SettingsT, StateT]):
    # Drawings of any other collection stay off the projector until the presenter reveals them.
    COLLECTION = DIGIT_COLLECTION

    @property
    def classes(self) -> Sequence[str]:
        """The valid labels of its drawings."""
        return DIGITS

    @property
    def submission_model(self) -> str | None:
        """The name of the model whose verdict a phone receives for a submitted drawing."""
        return None

    @property
    def live_model(self) -> str | None:
        """The name of the model that predicts after every stroke. A scored round has none."""
        return None

    @property
    def inspecting_model(self) -> str | None:
        """The name of the model that the presenter inspects one of its drawings with."""
        return self.submission_model or self.live_model

    def add_drawing(self, guest: int, send_key: str, strokes: str, asked: str | None) -> int:
        """Store `strokes` with the label `asked`, once for each `send_key`, and return the drawing's id.

        This works after the activity has ended too, since the phone may have been offline.
        """
        if not 0 < len(send_key) <= MAX_KEY_LENGTH:
            raise InputError(N_("A drawing needs a key of 1 to 64 characters. Reload the page."))
        if asked is not None and asked not in self.classes:
            raise InputError(N_("This round did not ask for %(label)s."), label=quote_text(asked))
        if len(strokes) > MAX_STROKES_LENGTH:
            raise InputError(N_("That is too much ink to send. Undo some of it, or draw it more simply."))
        pixels = preprocess_strokes(load_strokes(strokes))
        if not pixels.any():
            raise InputError(N_("Draw something first."))
        model_name = self.submission_model
        verdict = predict(self.context.models.get(model_name), pixels).verdict if model_name else None
        is_digit = self.COLLECTION == DIGIT_COLLECTION
        # The default model screens digits for the projector, whichever model is being scored.
        needs_review = is_digit and _may_not_be_digit(
            verdict if model_name == DEFAULT_MODEL else predict(load_bundled_model(DEFAULT_MODEL), pixels).verdict
        )
        with self.context.lock:
            # The room may have been wiped during the prediction.
            if not self.context.database.fetch_rows("SELECT 1 FROM activities WHERE id = ?", self.id):
                raise InputError(NO_SUCH_ACTIVITY_MESSAGE)
            drawing = NewDrawing(
                guest,
                send_key,
                self.id,
                self.COLLECTION,
                asked,
                state="waiting" if needs_review else "approved",
                revealed=is_digit and not self.context.is_frozen,
                pixels=pixels.tobytes(),
                strokes=strokes,
            )
            return self.context.drawings.add(drawing, verdict)


def validate_digits(digits: list[str]) -> list[str]:
    """Return `digits` without duplicates, or all ten if it is empty."""
    if invalid := [digit for digit in digits if digit not in DIGITS]:
        raise InputError(N_("A round asks for digits from 0 to 9, not %(text)s."), text=quote_text(invalid[0]))
    return list(dict.fromkeys(digits or DIGITS))


def _may_not_be_digit(verdict: Verdict | None) -> bool:
    return verdict is None or verdict.status == "none" or (verdict.status == "unsure" and verdict.runner_up is None)
