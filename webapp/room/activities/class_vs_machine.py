"""Class against machine: the room and a model label the same hard MNIST digits."""

import random
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np
from msgspec import field
from msgspec.structs import replace

from webapp.datasets.dataset import DIGITS
from webapp.datasets.mnist import Sample, load_mnist, parse_sample
from webapp.errors import InputError
from webapp.models.evaluation import evaluate_on_mnist, get_mnist_accuracy
from webapp.models.model import Model
from webapp.models.prediction import Verdict, compute_verdicts
from webapp.models.store import DEFAULT_MODEL, load_bundled_model
from webapp.network.layers import Array
from webapp.room.activities.base.activity import Activity, GuestActions, PresenterActions
from webapp.room.activities.base.ballot import BallotView
from webapp.room.activities.base.context import ActivityContext
from webapp.room.activities.base.quiz import (
    HistogramView,
    Quiz,
    QuizControlsView,
    QuizProgress,
    QuizSettings,
    QuizState,
)
from webapp.translations import N_

DEFAULT_SAMPLE_COUNT = 6
MAX_SAMPLES = 12
MIN_CORRECT_COUNT = 2
MIN_INCORRECT_COUNT = 2
CANDIDATE_COUNT = 300
AMBIGUOUS_COUNT = 24


class ClassVsMachineSettings(QuizSettings, frozen=True):
    # Names such as "test-8". If it is empty, hard samples are chosen.
    samples: list[str] = field(default_factory=list)

    def validate(self) -> Self:
        if len(self.samples) > MAX_SAMPLES:
            raise InputError(N_("Class against machine takes at most %(limit)s digits."), limit=MAX_SAMPLES)
        return replace(self, samples=[str(parse_sample(name)) for name in self.samples])


class ClassVsMachineState(QuizState, frozen=True, kw_only=True):
    samples: list[str]
    # The model's results are computed at the start, so the game continues if the model is deleted.
    verdicts: list[Verdict]
    mnist_accuracy: float = field(name="mnist")


@dataclass(frozen=True)
class QuestionResult:
    image: Array
    label: str
    verdict: Verdict
    room_answer: str | None

    @property
    def is_machine_correct(self) -> bool:
        return self.verdict.is_correct(self.label)


@dataclass(frozen=True)
class PhoneView:
    progress: QuizProgress
    image: Array
    # None until it is revealed.
    label: str | None
    ballot: BallotView
    score: int


@dataclass(frozen=True)
class ProjectorView:
    progress: QuizProgress
    image: Array
    histogram: HistogramView
    # The revealed questions only.
    results: list[QuestionResult]
    room_score: int
    machine_score: int
    has_room_answered: bool
    mnist_accuracy: float


class ClassVsMachine(Activity[ClassVsMachineSettings, ClassVsMachineState]):
    settings_type = ClassVsMachineSettings
    state_type = ClassVsMachineState
    INITIAL_PHASE = "asking"
    MODEL_FIELDS = ("model",)

    @classmethod
    def create_state(cls, context: ActivityContext, settings: ClassVsMachineSettings) -> ClassVsMachineState:
        model = context.get_digit_model(settings.model)
        samples = [parse_sample(name) for name in settings.samples] or choose_hard_samples(model)
        return ClassVsMachineState(
            samples=list(map(str, samples)),
            verdicts=_classify_samples(model, samples),
            mnist_accuracy=get_mnist_accuracy(model),
        )

    @cached_property
    def samples(self) -> list[Sample]:
        return list(map(parse_sample, self.state.samples))

    @cached_property
    def quiz(self) -> Quiz:
        return Quiz(self, DIGITS, lambda: range(len(self.samples)))

    @property
    def presenter_actions(self) -> PresenterActions:
        return self.quiz.presenter_actions

    @property
    def guest_actions(self) -> GuestActions:
        return {"vote": self.quiz.ballot.cast_vote}

    @property
    def next_action(self) -> str | None:
        return self.quiz.next_action

    def build_phone_view(self, guest: int) -> PhoneView:
        sample = self.samples[self.state.question_index]
        score = sum(
            self.quiz.get_ballot(index).get_choice(guest) == str(revealed.label)
            for index, revealed in enumerate(self._list_revealed_samples())
        )
        label = None if self.phase == "asking" else str(sample.label)
        return PhoneView(self.quiz.progress, sample.image, label, self.quiz.ballot.build_view(guest), score)

    def build_projector_view(self) -> ProjectorView:
        results = [
            QuestionResult(
                sample.image, str(sample.label), self.state.verdicts[index], self.quiz.get_room_answer(index)
            )
            for index, sample in enumerate(self._list_revealed_samples())
        ]
        return ProjectorView(
            progress=self.quiz.progress,
            image=self.samples[self.state.question_index].image,
            histogram=self.quiz.build_histogram(has_phones=self.context.keys.count_guests() > 0),
            results=results,
            room_score=sum(result.room_answer == result.label for result in results),
            machine_score=sum(result.is_machine_correct for result in results),
            has_room_answered=any(result.room_answer for result in results),
            mnist_accuracy=self.state.mnist_accuracy,
        )

    def build_controls_view(self) -> QuizControlsView:
        return self.quiz.build_controls_view()

    def _list_revealed_samples(self) -> list[Sample]:
        return self.samples[: self.state.question_index + (self.phase != "asking")]


def choose_hard_samples(model: Model) -> list[Sample]:
    """Return ambiguous samples in random order, some that `model` classifies correctly and, if possible, some not."""
    samples = random.sample(_find_ambiguous_samples(), AMBIGUOUS_COUNT)
    pairs = zip(samples, _classify_samples(model, samples), strict=True)
    correct = [sample for sample, verdict in pairs if verdict.is_correct(str(sample.label))]
    incorrect = [sample for sample in samples if sample not in correct]
    chosen = correct[:MIN_CORRECT_COUNT] + incorrect[:MIN_INCORRECT_COUNT]
    while len(chosen) < DEFAULT_SAMPLE_COUNT:
        labels = [sample.label for sample in chosen]
        remaining = [sample for sample in samples if sample not in chosen]
        chosen.append(min(remaining, key=lambda sample: labels.count(sample.label)))
    return random.sample(chosen, DEFAULT_SAMPLE_COUNT)


@cache
def _find_ambiguous_samples() -> list[Sample]:
    """Return the test samples on which the default model's margin is closest to zero (margin sampling).

    Large negative margins are excluded, since some of those samples are mislabeled or illegible. The faster classic
    model selects CANDIDATE_COUNT of the 10,000 first.
    """
    test = load_mnist("test")
    classic_margins = _compute_margins(evaluate_on_mnist(load_bundled_model("classic")).outputs, test.labels)
    rows = np.argsort(classic_margins)[:CANDIDATE_COUNT]
    margins = _compute_margins(load_bundled_model(DEFAULT_MODEL).compute_outputs(test.images[rows]), test.labels[rows])
    return [Sample("test", int(row)) for row in rows[np.argsort(np.abs(margins))[:AMBIGUOUS_COUNT]]]


def _compute_margins(outputs: Array, labels: Array) -> Array:
    """For `outputs` of shape (n, classes), return the label's output minus the largest other one, shape (n,)."""
    is_label = np.arange(outputs.shape[1]) == labels[:, None]
    return outputs[is_label] - np.where(is_label, 0, outputs).max(axis=1)


def _classify_samples(model: Model, samples: list[Sample]) -> list[Verdict]:
    return compute_verdicts(model, np.stack([sample.image for sample in samples]))
