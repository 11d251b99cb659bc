"""A component for games in which the room labels a sequence of images by vote."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec import field
from msgspec.structs import asdict

from webapp.errors import UserError
from webapp.models.store import DEFAULT_MODEL
from webapp.room.activities.base.activity import Activity, FormFields, PresenterActions, State
from webapp.room.activities.base.ballot import Ballot
from webapp.room.activities.base.settings import Settings


class QuizSettings(Settings, frozen=True):
    model: str = DEFAULT_MODEL


class QuizState(State, frozen=True):
    model: str | None = None
    question_index: int = field(name="question", default=0)
    # By question index: the answer that the presenter entered after a show of hands. It overrides the votes.
    picked: dict[int, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class QuizProgress:
    number: int
    total: int


@dataclass(frozen=True)
class HistogramView:
    question_index: int
    options: Sequence[str]
    # By option: the number of votes, and its fraction of the largest number. It is empty while voting is open.
    bars: dict[str, tuple[int, float]]
    vote_count: int
    picked: str | None
    has_phones: bool


@dataclass(frozen=True)
class QuizControlsView:
    has_next_question: bool
    # The form fields that start the game again.
    restart_fields: dict[str, object]


@dataclass(frozen=True)
class Quiz:
    """Each question has the phases "asking" and "revealed". The phase "finished" follows the last one.

    `activity` has QuizSettings and a QuizState. `on_ask` receives a question's index just before it is asked.
    """

    activity: Activity
    options: Sequence[str]
    list_question_indices: Callable[[], Sequence[int]]
    on_ask: Callable[[int], None] | None = None

    @property
    def state(self) -> QuizState:
        return self.activity.state

    @property
    def presenter_actions(self) -> PresenterActions:
        """Each action applies only in its own phase, so a double click skips no question."""
        return {"reveal": self._reveal_answer, "next": self.ask_next_question, "pick": self._pick_answer}

    @property
    def next_action(self) -> str | None:
        return {"asking": "reveal", "revealed": "next"}.get(self.activity.phase)

    @property
    def model_name(self) -> str:
        """The game's model, or the default model if that can no longer be loaded."""
        name = self.activity.current_settings.model
        try:
            self.activity.context.get_digit_model(name)
        except UserError:
            return DEFAULT_MODEL
        return name

    @property
    def ballot(self) -> Ballot:
        return self.get_ballot(self.state.question_index)

    @property
    def progress(self) -> QuizProgress:
        indices = self.list_question_indices()
        return QuizProgress(sum(index <= self.state.question_index for index in indices), len(indices))

    def get_ballot(self, question_index: int) -> Ballot:
        return Ballot(self.activity, self.options, self.activity.phase == "asking", question_index)

    def get_room_answer(self, question_index: int) -> str | None:
        """Return the picked answer or else the plurality vote. A tie gives None."""
        votes = self.get_ballot(question_index).count_votes()
        leaders = [choice for choice, count in votes.items() if count == max(votes.values())]
        return self.state.picked.get(question_index) or (leaders[0] if len(leaders) == 1 else None)

    def ask_question(self, min_index: int) -> None:
        """Ask the first question from `min_index` on, or finish if there is none."""
        index = next((index for index in self.list_question_indices() if index >= min_index), None)
        if index is None:
            self.activity.update("finished")
            return
        if self.on_ask:
            self.on_ask(index)
        self.activity.update("asking", question_index=index)

    def ask_next_question(self, fields: FormFields) -> None:
        if self.activity.phase == "revealed":
            self.ask_question(self.state.question_index + 1)

    def build_histogram(self, has_phones: bool) -> HistogramView:
        ballot = self.ballot
        votes = ballot.count_votes()
        bars = {option: (count, count / max(votes.values())) for option, count in votes.items() if not ballot.is_open}
        picked = self.state.picked.get(ballot.question_index)
        return HistogramView(ballot.question_index, self.options, bars, votes.total(), picked, has_phones)

    def build_controls_view(self) -> QuizControlsView:
        progress = self.progress
        restart_fields = asdict(self.activity.settings) | {"kind": self.activity.kind, "model": self.model_name}
        return QuizControlsView(progress.number < progress.total, restart_fields)

    def _reveal_answer(self, fields: FormFields) -> None:
        if self.activity.phase == "asking":
            self.activity.update("revealed")

    def _pick_answer(self, fields: FormFields) -> None:
        ballot = self.ballot
        if ballot.is_addressed_by(fields):
            choice = ballot.parse_choice(fields) if fields.get("choice") else None
            self.activity.update(picked=self.state.picked | {ballot.question_index: choice})
