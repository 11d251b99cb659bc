"""Fool it: guests draw adversarial examples, and the room labels the finalists to check that people can read them."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from sqlite3 import Row

import numpy as np
from msgspec import field

from webapp.datasets.dataset import DIGITS
from webapp.models.prediction import Verdict
from webapp.models.store import DEFAULT_MODEL, load_bundled_model
from webapp.room.activities.base.activity import FormFields, GuestActions, PresenterActions
from webapp.room.activities.base.ballot import BallotView
from webapp.room.activities.base.context import ActivityContext
from webapp.room.activities.base.drawing import DrawingActivity
from webapp.room.activities.base.quiz import (
    HistogramView,
    Quiz,
    QuizControlsView,
    QuizProgress,
    QuizSettings,
    QuizState,
)
from webapp.room.drawings import FOOLING_COLLECTION, Drawing

MAX_FINALISTS = 5
LEGIBILITY_MODELS = (DEFAULT_MODEL, "classic", "mnist-only")
OPTIONS = (*DIGITS, "none")
# Breaks ties in the ranking: a confident misclassification comes first.
STATUS_ORDER = ("sure", "unsure", "none")


class FoolItState(QuizState, frozen=True):
    # A question's index is an index into this list.
    finalist_ids: list[int] = field(name="finalists", default_factory=list)
    deleted_model: str | None = field(name="gone", default=None)


@dataclass(frozen=True)
class Finalist:
    drawing: Drawing
    verdict: Verdict
    # The fraction of votes for the drawing's label, or None without votes.
    human_accuracy: float | None

    @property
    def is_legible(self) -> bool:
        return self.human_accuracy is not None and self.human_accuracy > 0.5


@dataclass(frozen=True)
class PhoneView:
    prompts: list[str] | None = None
    # None for the guest who drew the current finalist.
    ballot: BallotView | None = None
    is_winner: bool = False


@dataclass(frozen=True)
class EntriesView:
    entry_count: int
    fooled_count: int
    model_name: str


@dataclass(frozen=True)
class QuestionView:
    # None if it has been hidden.
    finalist: Finalist | None
    progress: QuizProgress
    histogram: HistogramView


@dataclass(frozen=True)
class RankingView:
    ranking: list[Finalist]
    winner: Finalist | None
    has_votes: bool


class FoolIt(DrawingActivity[QuizSettings, FoolItState]):
    """The phase "open" collects entries. The quiz's phases follow."""

    settings_type = QuizSettings
    state_type = FoolItState
    MODEL_FIELDS = ("model",)
    COLLECTION = FOOLING_COLLECTION

    def __init__(self, context: ActivityContext, row: Row) -> None:
        super().__init__(context, row)
        self.quiz = Quiz(self, OPTIONS, self._list_question_indices, on_ask=self._reveal_finalist)
        self._get_cached_verdict = cache(context.drawings.get_initial_verdict)

    @classmethod
    def create_state(cls, context: ActivityContext, settings: QuizSettings) -> FoolItState:
        context.get_digit_model(settings.model)
        return FoolItState()

    @property
    def presenter_actions(self) -> PresenterActions:
        return self.quiz.presenter_actions | {
            "judge": self._start_judging,
            "next": self._ask_next_question,
            "reopen": self._reopen_entries,
        }

    @property
    def guest_actions(self) -> GuestActions:
        return {"vote": self._cast_vote}

    @property
    def next_action(self) -> str | None:
        return "judge" if self.phase == "open" else self.quiz.next_action

    @property
    def needs_guests(self) -> bool:
        return self.phase in ("open", "asking")

    @property
    def submission_model(self) -> str:
        return self.quiz.model_name

    @property
    def live_model(self) -> str | None:
        return self.submission_model if self.phase == "open" else None

    def on_model_deleted(self, name: str) -> None:
        if name == self.current_settings.model:
            self.update(deleted_model=name)

    def build_phone_view(self, guest: int) -> PhoneView:
        if self.phase == "open":
            # Consecutive guests start at different digits, so that no voter knows a drawing's label.
            offset = 7 * (guest + self.id) + 3 * self.context.drawings.count(guest=guest, activity=self.id)
            return PhoneView(prompts=[DIGITS[(offset + 3 * step) % len(DIGITS)] for step in range(len(DIGITS))])
        if self.phase == "finished":
            winner = self._build_ranking_view().winner
            return PhoneView(is_winner=winner is not None and winner.drawing.guest == guest)
        return PhoneView(ballot=self.quiz.ballot.build_view(guest) if self._can_vote(guest) else None)

    def build_projector_view(self) -> EntriesView | QuestionView | RankingView:
        if self.phase == "open":
            entries = self._list_entries()
            return EntriesView(len(entries), sum(map(self._fools_model, entries)), self.quiz.model_name)
        if self.phase == "finished":
            return self._build_ranking_view()
        finalist = self._build_finalist(self.state.question_index)
        return QuestionView(
            finalist if finalist.drawing.state == "approved" else None,
            self.quiz.progress,
            self.quiz.build_histogram(has_phones=self.context.keys.count_guests() > 1),
        )

    def build_controls_view(self) -> QuizControlsView | None:
        return self.quiz.build_controls_view() if self.state.finalist_ids else None

    def _cast_vote(self, guest: int, fields: FormFields) -> None:
        if self._can_vote(guest):
            self.quiz.ballot.cast_vote(guest, fields)

    def _can_vote(self, guest: int) -> bool:
        return self.phase == "asking" and self._get_drawing(self.state.question_index).guest != guest

    def _start_judging(self, fields: FormFields) -> None:
        self.context.check_not_frozen()
        if self.phase == "open":
            self.update(finalist_ids=self._choose_finalists())
            self.quiz.ask_question(0)

    def _ask_next_question(self, fields: FormFields) -> None:
        self.context.check_not_frozen()
        self.quiz.ask_next_question(fields)

    def _reopen_entries(self, fields: FormFields) -> None:
        if not self.state.finalist_ids:
            self.update("open")

    def _reveal_finalist(self, index: int) -> None:
        self.context.drawings.approve(self.state.finalist_ids[index], revealed=True)

    def _list_question_indices(self) -> list[int]:
        """Skip the finalists that the presenter has hidden."""
        return [index for index in range(len(self.state.finalist_ids)) if self._get_drawing(index).state == "approved"]

    def _list_entries(self) -> list[Drawing]:
        return self.context.drawings.find(activity=self.id, state="approved")

    def _get_drawing(self, index: int) -> Drawing:
        return self.context.drawings.get(self.state.finalist_ids[index])

    def _get_verdict(self, drawing: Drawing) -> Verdict:
        verdict = self._get_cached_verdict(drawing.id)
        assert verdict is not None
        return verdict

    def _fools_model(self, drawing: Drawing) -> bool:
        """Return whether the model misclassified `drawing` or rejected it as no digit."""
        verdict = self._get_verdict(drawing)
        return drawing.label is not None and (not verdict.is_correct(drawing.label) or verdict.status == "none")

    def _build_finalist(self, index: int) -> Finalist:
        drawing = self._get_drawing(index)
        picked = self.state.picked.get(index)
        votes = Counter([picked]) if picked else self.quiz.get_ballot(index).count_votes()
        human_accuracy = votes[drawing.label or ""] / votes.total() if votes else None
        return Finalist(drawing, self._get_verdict(drawing), human_accuracy)

    def _build_ranking_view(self) -> RankingView:
        finalists = map(self._build_finalist, self._list_question_indices())
        ranking = sorted(
            (finalist for finalist in finalists if self._fools_model(finalist.drawing)),
            key=lambda finalist: (-(finalist.human_accuracy or 0), STATUS_ORDER.index(finalist.verdict.status)),
        )
        winner = ranking[0] if ranking and ranking[0].is_legible else None
        return RankingView(ranking, winner, any(finalist.human_accuracy is not None for finalist in ranking))

    def _choose_finalists(self) -> list[int]:
        """Prefer the drawings that the presenter has revealed, then each guest's most legible one (round robin)."""
        legibility = self._compute_legibility()
        candidates = filter(self._fools_model, self._list_entries())
        count_by_guest: Counter[int] = Counter()
        ranks = {}
        for drawing in sorted(candidates, key=lambda drawing: -legibility.get(drawing.id, 0)):
            ranks[drawing.id] = not drawing.revealed, count_by_guest[drawing.guest]
            count_by_guest[drawing.guest] += 1
        return sorted(ranks, key=ranks.__getitem__)[:MAX_FINALISTS]

    def _compute_legibility(self) -> dict[int, float]:
        """Return the mean output of LEGIBILITY_MODELS for each entry's label, by drawing id."""
        entries, ids = self.context.drawings.build_dataset(DIGITS, DIGITS, collection=self.COLLECTION, activity=self.id)
        if not ids:
            return {}
        outputs = [
            load_bundled_model(name).compute_outputs(entries.images)[np.arange(len(ids)), entries.labels]
            for name in LEGIBILITY_MODELS
        ]
        return dict(zip(ids, np.mean(outputs, axis=0).round(4).tolist(), strict=True))
