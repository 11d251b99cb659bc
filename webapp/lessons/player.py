"""The state machine of the live lesson. The projector's keys, the notes window and the paired phone all drive it.

A press of Next performs the step's first pending action, or else moves to the next step. In order, the actions are:
the activity's next action, starting the step's training run, and advancing the figure.
"""

import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial

from msgspec.structs import replace

from webapp.errors import InputError, UserError
from webapp.lessons.bundled import load_bundled_lessons
from webapp.lessons.figure import Fields, Figure
from webapp.lessons.lesson import Lesson, PlannedActivity, Step
from webapp.lessons.progress import LessonProgress, load_progress, save_progress
from webapp.models.store import DEFAULT_MODEL
from webapp.room.activities.base.activity import Activity
from webapp.room.activities.base.teaching import TeachingActivity
from webapp.room.room import Room
from webapp.training.live.run import Run
from webapp.translations import N_

# Only the activities of lesson steps have a "/" in their key.
CLASS_WORK_QUERY = """SELECT EXISTS (SELECT * FROM drawings)
    OR EXISTS (SELECT * FROM guests) AND (SELECT count(*) FROM activities WHERE key LIKE '%/%') > 1"""


@dataclass(frozen=True)
class PlayerSnapshot:
    """The player's state at one moment."""

    lesson: Lesson
    step: Step
    progress: LessonProgress
    activity: Activity
    run: Run | None
    # The result of `Figure.get_first_line` for the step.
    first_line: int | None
    allows_guests: bool

    @property
    def is_answered(self) -> bool:
        return self.step.vote is not None and self.activity.phase == "answered"

    @property
    def content_kind(self) -> str:
        """The kind of figure on the projector, or "activity". A vote hides its figure until it is answered."""
        figure = self.step.figure
        if figure is None or (self.step.vote and not self.is_answered):
            return "activity"
        if figure.kind == "join":
            # Without guests the gallery would stay empty, so the draw page replaces it.
            return "draw" if self.activity.kind == "free_drawing" and not self.allows_guests else "activity"
        return figure.kind

    @property
    def is_training(self) -> bool:
        """Whether one of the step's runs is running, which blocks Next. A paused run does not block it."""
        activity_runs = self.activity.list_runs() if isinstance(self.activity, TeachingActivity) else []
        return any(run and run.state == "running" for run in (self.run, *activity_runs))

    @property
    def sentence(self) -> str:
        return self.step.then if self.is_answered and self.step.then else self.step.sentence

    @property
    def line(self) -> int | None:
        """The current line of code, or None if no visible figure steps through code."""
        if self.first_line is None or self.content_kind == "activity":
            return None
        return self.first_line + self.progress.press_count

    @property
    def next_step(self) -> Step | None:
        return self.lesson.get_step(self.step.number + 1)


class Player:
    def __init__(
        self,
        get_room: Callable[[], Room],
        figures: Mapping[str, Figure],
        start_run: Callable[[Fields], Run],
        custom_lesson: Lesson | None = None,
        allows_guests: bool = True,
    ) -> None:
        """`get_room` may open the room on first use. `start_run` receives the URL fields of a train figure."""
        self._get_room = get_room
        self._figures = figures
        self._start_run = start_run
        self._custom_lessons = {custom_lesson.name: custom_lesson} if custom_lesson else {}
        self._allows_guests = allows_guests

    @cached_property
    def lessons(self) -> dict[str, Lesson]:
        """By name. The custom lesson comes first, and overrides a bundled one of the same name."""
        return self._custom_lessons | load_bundled_lessons() | self._custom_lessons

    @property
    def current_step(self) -> Step | None:
        snapshot = self.get_snapshot()
        return snapshot.step if snapshot else None

    @cached_property
    def _room(self) -> Room:
        return self._get_room()

    @cached_property
    def _progress(self) -> LessonProgress | None:
        return load_progress(self._room.database)

    def get_snapshot(self) -> PlayerSnapshot | None:
        """Return None if no lesson is live."""
        with self._room.lock:
            progress = self._progress
            if not progress or progress.group_id != self._room.group_id:
                return None
            # The lesson file may have changed since the progress was stored.
            lesson = self.lessons.get(progress.lesson_name)
            if not lesson or not (step := lesson.get_step(progress.step_number)):
                return None
            run = self._room.runs.get(progress.run_ids.get(step.number, 0))
            return PlayerSnapshot(
                lesson,
                step,
                progress,
                self._room.activities.get(progress.activity_id),
                # Omitting a stopped run lets Next start another.
                run=run if run and run.state != "stopped" else None,
                first_line=self._figures[step.figure.kind].get_first_line(step.figure.fields) if step.figure else None,
                allows_guests=self._allows_guests,
            )

    def has_class_work(self) -> bool:
        """Return whether the room holds drawings or votes, or guests who have followed more than one step."""
        return self._room.activities.has_responses() or bool(self._room.database.fetch_rows(CLASS_WORK_QUERY)[0][0])

    def needs_confirmation(self, lesson: Lesson) -> bool:
        """Return whether starting `lesson` would replace another live lesson or reuse a class's work."""
        snapshot = self.get_snapshot()
        return (snapshot is not None and snapshot.lesson is not lesson) or self.has_class_work()

    def has_pending_action(self, snapshot: PlayerSnapshot) -> bool:
        return self._find_pending_action(snapshot) is not None

    def go_to_step(self, lesson: Lesson, step: Step, *, restart: bool = False) -> None:
        """Make `step` and its activity current. Unless `restart` is set, a revisited step resumes its activity."""
        with self._room.lock:
            snapshot = self.get_snapshot()
            progress = LessonProgress(lesson.name, self._room.group_id, session_id=secrets.token_hex(4))
            if snapshot and snapshot.lesson is lesson and not restart:
                progress = snapshot.progress
            if progress.step_number != step.number:
                progress = replace(
                    progress,
                    step_number=step.number,
                    entered_at=time.time(),
                    press_count=0,
                    has_failed=False,
                    is_blank=False,
                )
                # The previous step's run is off screen, and a later step may need the trainer.
                if snapshot and (trainer := self._room.runs.trainer) and trainer.run is snapshot.run:
                    trainer.is_paced = False
            activity = self._start_activity(step, key=f"{progress.session_id}/{step.number}")
            self._set_progress(replace(progress, activity_id=activity.id))

    def end_lesson(self) -> None:
        with self._room.lock:
            if self.get_snapshot():
                self._set_progress(None)
                self._room.activities.start("free_drawing", {})

    def handle_press(self, button: str) -> None:
        """Handle "next", "back" or "blank". On a blank screen, each of them only shows the screen again."""
        with self._room.lock:
            if not (snapshot := self.get_snapshot()):
                return
            if button == "blank" or snapshot.progress.is_blank:
                self._update_progress(is_blank=not snapshot.progress.is_blank)
            elif button == "back":
                self._go_back(snapshot)
            elif not snapshot.is_training:
                self._advance(snapshot)

    def set_line(self, line: int) -> None:
        """Make Next and Back continue from `line`, to which the presenter has moved the figure."""
        with self._room.lock:
            if (snapshot := self.get_snapshot()) and snapshot.line is not None:
                self._update_progress(press_count=snapshot.progress.press_count + line - snapshot.line)

    def _advance(self, snapshot: PlayerSnapshot) -> None:
        """Perform the pending action. If there is none, or it fails twice in a row, go to the next step."""
        if action := self._find_pending_action(snapshot):
            try:
                action()
                self._update_progress(has_failed=False)
                return
            except UserError as error:
                if not snapshot.progress.has_failed:
                    self._update_progress(has_failed=True)
                    raise InputError(N_("%(problem)s Press Next again to go on."), problem=error) from None
        if snapshot.next_step:
            self.go_to_step(snapshot.lesson, snapshot.next_step)

    def _go_back(self, snapshot: PlayerSnapshot) -> None:
        if snapshot.line is not None and snapshot.progress.press_count > 0:
            self._update_progress(press_count=snapshot.progress.press_count - 1)
        elif previous_step := snapshot.lesson.get_step(snapshot.step.number - 1):
            self.go_to_step(snapshot.lesson, previous_step)

    def _find_pending_action(self, snapshot: PlayerSnapshot) -> Callable[[], None] | None:
        if snapshot.activity is self._room.activities.current and (action := snapshot.activity.next_action):
            return partial(self._perform_activity_action, snapshot, action)
        figure = snapshot.step.figure
        if figure is None or snapshot.content_kind == "activity":
            return None
        if figure.kind == "train" and not snapshot.run:
            return partial(self._start_training, snapshot, figure.fields)
        press_count = snapshot.progress.press_count
        if press_count < self._figures[figure.kind].count_presses(figure.fields, snapshot.step.last_line):
            return partial(self._update_progress, press_count=press_count + 1)
        return None

    def _start_activity(self, step: Step, key: str) -> Activity:
        model_name = step.figure.fields.get("model", DEFAULT_MODEL) if step.figure else DEFAULT_MODEL
        fallback = PlannedActivity("lesson_step", {"model": model_name})
        activities = self._room.activities
        try:
            return activities.start(*(step.activity or fallback), key)
        except UserError:
            # The activity's model was deleted after validation, or the disk is full. Neither may stop the lesson.
            return activities.current if self._room.database.failure else activities.start(*fallback, key)

    def _perform_activity_action(self, snapshot: PlayerSnapshot, action: str) -> None:
        # The run demonstrates the vote's answer, so the answer stays hidden if the run cannot start.
        figure = snapshot.step.figure
        if action == "answer" and figure and figure.kind == "train" and not snapshot.run:
            self._start_training(snapshot, figure.fields)
        self._room.activities.handle_presenter_action(snapshot.activity.id, action, {})

    def _start_training(self, snapshot: PlayerSnapshot, fields: Fields) -> None:
        run_ids = snapshot.progress.run_ids
        # Stop the run of an earlier step, but never one that was started outside the lesson.
        if (active_run := self._room.runs.active) and active_run.id in run_ids.values():
            self._room.runs.stop()
        self._update_progress(run_ids=run_ids | {snapshot.step.number: self._start_run(fields).id})

    def _update_progress(self, **changes: object) -> None:
        assert self._progress
        self._set_progress(replace(self._progress, **changes))

    def _set_progress(self, progress: LessonProgress | None) -> None:
        if progress != self._progress:
            self._progress = progress
            save_progress(self._room.database, progress)
