"""A digit round: the room draws the requested digits, which form a test set for the scored models."""

from dataclasses import dataclass
from typing import Self

from msgspec import field
from msgspec.structs import replace

from webapp.room.activities.base.activity import PresenterActions
from webapp.room.activities.base.drawing import validate_digits
from webapp.room.activities.base.gallery import GalleryActivity, GallerySettings


class DigitRoundSettings(GallerySettings, frozen=True):
    # A single digit is requested repeatedly; several, once each.
    ask: list[str] = field(default_factory=list)
    # Replaces the default prompt, such as "Draw a 7".
    prompt: str = ""

    def validate(self) -> Self:
        return replace(self, ask=validate_digits(self.ask))


@dataclass(frozen=True)
class PhoneView:
    remaining_digits: list[str]


class DigitRound(GalleryActivity[DigitRoundSettings]):
    settings_type = DigitRoundSettings

    @property
    def presenter_actions(self) -> PresenterActions:
        return super().presenter_actions | {
            "end": lambda _: self.update("ended"),
            "reopen": lambda _: self.update("open"),
        }

    @property
    def next_action(self) -> str | None:
        return "end" if self.phase == "open" else None

    @property
    def classes(self) -> list[str]:
        return self.settings.ask

    def build_phone_view(self, guest: int) -> PhoneView:
        if len(self.classes) == 1:
            return PhoneView(self.classes)
        sent_digits = {drawing.asked for drawing in self.context.drawings.find(guest=guest, activity=self.id)}
        return PhoneView([digit for digit in self.classes if digit not in sent_digits])
