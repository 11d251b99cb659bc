"""The data model of a lesson."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

# An activity's settings, by their keys in the lesson file.
type Settings = dict[str, Any]


class PlannedFigure(NamedTuple):
    """A page, such as "draw", and its URL fields."""

    kind: str
    fields: dict[str, str]


class PlannedActivity(NamedTuple):
    kind: str
    settings: Settings


@dataclass(frozen=True)
class Step:
    """A [[step]] table. `number` counts from 1, and the other attributes are the table's keys."""

    number: int
    sentence: str
    figure: PlannedFigure | None
    activity: PlannedActivity | None
    # Replaces `sentence` once the vote is answered.
    then: str
    # The last line of code that a learn figure runs in this step.
    last_line: int | None
    minutes: float
    say: str
    ask: str
    expect: str

    @property
    def vote(self) -> Settings | None:
        """The activity's settings if it is a vote."""
        return self.activity.settings if self.activity and self.activity.kind == "vote" else None

    @property
    def correct_choice(self) -> str:
        """The text of the vote's correct choice, or "" if there is none."""
        return self.vote["choices"][self.vote["answer"] - 1] if self.vote and self.vote["answer"] else ""


class Question(NamedTuple):
    ask: str
    answer: str


@dataclass(frozen=True)
class Lesson:
    name: str
    path: Path
    title: str
    about: str
    steps: list[Step]
    worksheet: list[Question]

    @property
    def minutes(self) -> float:
        return self.sum_minutes_after(0)

    def sum_minutes_after(self, step_number: int) -> float:
        return round(sum(step.minutes for step in self.steps[step_number:]), 1)

    def get_step(self, number: int) -> Step | None:
        return self.steps[number - 1] if 1 <= number <= len(self.steps) else None

    def list_texts(self) -> Iterator[str]:
        """Return every non-empty translatable text."""
        texts = [self.title, self.about]
        for step in self.steps:
            settings = step.activity.settings if step.activity else {}
            texts += [step.sentence, settings.get("question", ""), *settings.get("choices", [])]
            texts += [settings.get("prompt", ""), step.then, step.say, step.ask, step.expect]
        texts += [text for question in self.worksheet for text in question]
        return filter(None, texts)
