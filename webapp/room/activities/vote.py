"""A multiple-choice vote. Its phases are "open", "revealed" (the tally) and "answered" (the correct choice)."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

from msgspec import field
from msgspec.structs import asdict, replace

from webapp.errors import InputError, quote_text
from webapp.options import NumberOption
from webapp.room.activities.base.activity import Activity, FormFields, GuestActions, PresenterActions, State
from webapp.room.activities.base.ballot import Ballot, BallotView
from webapp.room.activities.base.settings import Settings
from webapp.translations import N_

LETTERS = "ABCDEF"
MIN_CHOICES = 2
MAX_QUESTION_LENGTH = 200
MAX_CHOICE_LENGTH = 80
HAND_COUNT = NumberOption("hands", N_("The number of hands"), 0, 9_999)


class VoteSettings(Settings, frozen=True):
    question: str = ""
    choices: list[str] = field(default_factory=list)
    # The correct choice's number, from 1. With 0 there is none, or the presenter marks it later.
    answer: int = 0

    def validate(self) -> Self:
        question = self.question.strip()
        choices = [choice.strip() for choice in self.choices]
        if not 0 < len(question) <= MAX_QUESTION_LENGTH:
            raise InputError(N_("A vote needs a question of at most %(limit)s characters."), limit=MAX_QUESTION_LENGTH)
        if not MIN_CHOICES <= len(choices) <= len(LETTERS):
            raise InputError(
                N_("A vote needs from %(fewest)s to %(most)s choices."), fewest=MIN_CHOICES, most=len(LETTERS)
            )
        for index, choice in enumerate(choices):
            if not 0 < len(choice) <= MAX_CHOICE_LENGTH:
                raise InputError(
                    N_("Choice %(number)s must have from 1 to %(limit)s characters."),
                    number=index + 1,
                    limit=MAX_CHOICE_LENGTH,
                )
            if choice in choices[:index]:
                raise InputError(
                    N_("The choice %(text)s is there twice. Change or remove one."), text=quote_text(choice)
                )
        if not 0 <= self.answer <= len(choices):
            raise InputError(
                N_("The answer must be the number of a choice, from 1 to %(most)s, or 0 if none is right."),
                most=len(choices),
            )
        return replace(self, question=question, choices=choices)


class VoteState(State, frozen=True):
    marked_answer: str | None = field(name="marked", default=None)
    # Whether the presenter enters a show of hands although phones have joined, and its counts by letter.
    counts_hands: bool = False
    hands: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class PhoneView:
    # The settings, as the filter `translate_lesson` takes them.
    vote: dict[str, Any]
    options: dict[str, str]
    ballot: BallotView
    answer: str | None


@dataclass(frozen=True)
class ChoiceRow:
    letter: str
    text: str
    hand_count: int
    vote_count: int
    vote_fraction: float
    has_most_votes: bool


@dataclass(frozen=True)
class ProjectorView:
    vote: dict[str, Any]
    rows: list[ChoiceRow]
    answer: str | None
    vote_count: int
    has_phones: bool
    has_hand_inputs: bool


@dataclass(frozen=True)
class ControlsView:
    letters: list[str]
    answer: str | None
    has_hand_inputs: bool


class Vote(Activity[VoteSettings, VoteState]):
    settings_type = VoteSettings
    state_type = VoteState

    @property
    def presenter_actions(self) -> PresenterActions:
        return {
            "reopen": lambda _: self.update("open"),
            "reveal": lambda _: self.update("revealed"),
            "answer": lambda _: self.update("answered"),
            "mark": lambda fields: self.update("answered", marked_answer=self.ballot.parse_choice(fields)),
            "count-hands": lambda _: self.update(counts_hands=True),
            "hands": self._set_hand_count,
        }

    @property
    def guest_actions(self) -> GuestActions:
        return {"vote": self.ballot.cast_vote}

    @property
    def next_action(self) -> str | None:
        """The phase "revealed" is skipped if there are no votes."""
        if self.phase == "open" and self.tally:
            return "reveal"
        return None if self.phase == "answered" else "answer"

    @property
    def options(self) -> dict[str, str]:
        """Each choice's text, by letter."""
        return dict(zip(LETTERS, self.settings.choices, strict=False))

    @property
    def ballot(self) -> Ballot:
        return Ballot(self, self.options, is_open=self.phase == "open")

    @property
    def answer(self) -> str | None:
        """The correct choice's letter, in the phase "answered" only."""
        if self.phase != "answered":
            return None
        return LETTERS[self.settings.answer - 1] if self.settings.answer else self.state.marked_answer

    @property
    def tally(self) -> Counter[str]:
        return self.ballot.count_votes() + Counter(self.state.hands)

    def build_phone_view(self, guest: int) -> PhoneView:
        return PhoneView(asdict(self.settings), self.options, self.ballot.build_view(guest), self.answer)

    def build_projector_view(self) -> ProjectorView:
        tally = self.tally
        rows = [
            ChoiceRow(
                letter,
                text,
                hand_count=self.state.hands.get(letter, 0),
                vote_count=tally[letter],
                vote_fraction=tally[letter] / (tally.total() or 1),
                has_most_votes=tally[letter] == max(tally.values(), default=None),
            )
            for letter, text in self.options.items()
        ]
        has_phones = self.context.keys.count_guests() > 0
        return ProjectorView(asdict(self.settings), rows, self.answer, tally.total(), has_phones, self._has_hand_inputs)

    def build_controls_view(self) -> ControlsView:
        return ControlsView(list(self.options), self.answer, self._has_hand_inputs)

    @property
    def _has_hand_inputs(self) -> bool:
        return self.phase == "open" and (self.state.counts_hands or not self.context.keys.count_guests())

    def _set_hand_count(self, fields: FormFields) -> None:
        hands = {**self.state.hands, self.ballot.parse_choice(fields): HAND_COUNT.read(fields, 0)}
        self.update(counts_hands=True, hands=hands)
