"""The votes on one question. Each guest has one vote and can change it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from webapp.errors import InputError, quote_text
from webapp.room.activities.base.activity import Activity, FormFields
from webapp.translations import N_


@dataclass(frozen=True)
class BallotView:
    question_index: int
    options: list[str]
    saved_choice: str | None


@dataclass(frozen=True)
class Ballot:
    """Votes are stored without `Activity.update`, so a vote makes no other phone render again."""

    activity: Activity
    options: Collection[str]
    is_open: bool
    question_index: int = 0

    def cast_vote(self, guest: int, fields: FormFields) -> None:
        """Ignore a late vote, so that it never counts for the next question."""
        if self.is_open and self.is_addressed_by(fields):
            self.activity.context.answers.set(self.activity.id, guest, self.parse_choice(fields), self.question_index)

    def is_addressed_by(self, fields: FormFields) -> bool:
        return fields.get("question") == str(self.question_index)

    def parse_choice(self, fields: FormFields) -> str:
        choice = fields.get("choice", "")
        if choice not in self.options:
            raise InputError(N_("%(text)s is not one of the choices."), text=quote_text(choice))
        return choice

    def get_choice(self, guest: int) -> str | None:
        return self.activity.context.answers.get(self.activity.id, guest, self.question_index)

    def count_votes(self) -> Counter[str]:
        return Counter(self.activity.context.answers.get_by_guest(self.activity.id, self.question_index).values())

    def build_view(self, guest: int) -> BallotView:
        return BallotView(self.question_index, list(self.options), self.get_choice(guest))
