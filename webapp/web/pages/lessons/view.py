"""The view models of the lesson list, the printouts, the start form and the notes."""

import time
from dataclasses import dataclass

from flask import url_for

from webapp.lessons.lesson import Lesson, Step
from webapp.lessons.player import PlayerSnapshot
from webapp.web.app_state import get_app_state
from webapp.web.lesson_player import get_player


@dataclass(frozen=True)
class LessonListView:
    lessons: list[Lesson]
    snapshot: PlayerSnapshot | None
    allows_guests: bool


@dataclass(frozen=True)
class PrintoutView:
    """For the plan and the worksheet."""

    lesson: Lesson
    shows_answers: bool = True


@dataclass(frozen=True)
class PreviewView:
    lesson: Lesson
    step: Step


@dataclass(frozen=True)
class StartView:
    lesson: Lesson
    step: Step
    # The live lesson, which starting `lesson` would end.
    snapshot: PlayerSnapshot | None
    group_id: str
    has_class_work: bool
    has_drawings: bool
    damaged_file_names: list[str]


@dataclass(frozen=True)
class NotesView:
    version: str
    snapshot: PlayerSnapshot | None = None
    has_pending_action: bool = False
    elapsed_minutes: int = 0
    # The planned duration of the steps after this one.
    remaining_minutes: float = 0


def build_start_view(lesson: Lesson, step: Step) -> StartView:
    room = get_app_state().room
    return StartView(
        lesson,
        step,
        get_player().get_snapshot(),
        room.group_id,
        has_class_work=get_player().has_class_work(),
        has_drawings=room.drawings.count() > 0,
        damaged_file_names=[path.name for path in room.database.damaged_files],
    )


def build_notes_view(snapshot: PlayerSnapshot | None) -> NotesView:
    if snapshot is None:
        return NotesView(compute_notes_version(snapshot))
    return NotesView(
        compute_notes_version(snapshot),
        snapshot,
        get_player().has_pending_action(snapshot),
        elapsed_minutes=_count_elapsed_minutes(snapshot),
        remaining_minutes=snapshot.lesson.sum_minutes_after(snapshot.step.number),
    )


def compute_player_version(snapshot: PlayerSnapshot) -> str:
    """Return a string that changes whenever the player's bar must be rendered again."""
    room = get_app_state().room
    inputs = repr(snapshot.progress), room.keys.get_keys().join_key, snapshot.activity.next_action, snapshot.is_training
    return f"{room.get_phone_version()}-{hash(inputs)}"


def compute_notes_version(snapshot: PlayerSnapshot | None) -> str:
    return f"{compute_player_version(snapshot)}-{_count_elapsed_minutes(snapshot)}" if snapshot else "none"


def build_step_url(lesson: Lesson, step_number: int) -> str:
    return url_for("lessons.show_step", name=lesson.name, number=step_number)


def build_current_step_url(snapshot: PlayerSnapshot) -> str:
    return build_step_url(snapshot.lesson, snapshot.step.number)


def build_follow_url(snapshot: PlayerSnapshot | None) -> str:
    """Return the URL that shows the current step without moving the lesson, or the list's if no lesson is live."""
    return f"{build_current_step_url(snapshot)}?follow" if snapshot else url_for("lessons.show_page")


def _count_elapsed_minutes(snapshot: PlayerSnapshot) -> int:
    return int(time.time() - snapshot.progress.entered_at) // 60
