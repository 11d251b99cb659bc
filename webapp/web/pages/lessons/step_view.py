"""The view models of a step on the projector."""

from dataclasses import dataclass

from webapp.errors import UserError
from webapp.lessons.figure import Fields
from webapp.lessons.lesson import PlannedFigure
from webapp.lessons.player import PlayerSnapshot
from webapp.room.activities.base.drawing import DrawingActivity
from webapp.room.activities.lesson_step import LessonStep
from webapp.room.activities.vote import Vote
from webapp.web.app_state import get_app_state
from webapp.web.lesson_player import get_player
from webapp.web.pages.lessons.figures import FIGURES
from webapp.web.pages.lessons.view import compute_player_version
from webapp.web.pages.play import view as play_view
from webapp.web.pages.room.activity_view import ControlsView, ProjectorView, build_controls_view, build_projector_view
from webapp.web.pages.room.join_info import JoinInfo, build_join_info


@dataclass(frozen=True)
class VoteResult:
    correct_choice: str
    correct_count: int
    total_count: int


@dataclass(frozen=True)
class BarView:
    snapshot: PlayerSnapshot
    version: str
    join_info: JoinInfo | None
    # Set while a figure replaces the bars of an answered vote.
    vote_result: VoteResult | None
    is_frozen: bool
    has_pending_action: bool


@dataclass(frozen=True)
class ActivityView:
    projector: ProjectorView
    controls: ControlsView
    # The side panel shows `phone` if it is set, and otherwise `join_info` if that is.
    join_info: JoinInfo | None
    phone: play_view.PlayView | None = None


@dataclass(frozen=True)
class StepView:
    snapshot: PlayerSnapshot
    bar: BarView
    # A kind of figure, "activity" or "problem". `content` is the view of lessons/figures/KIND.html if that exists,
    # and otherwise of KIND/figure.html.
    content_kind: str
    content: object


def build_step_view(snapshot: PlayerSnapshot, query: Fields) -> StepView:
    """`query` has the presenter's changes to the figure, so that they survive a reload."""
    bar = build_bar_view(snapshot)
    if snapshot.step.figure is None or snapshot.content_kind == "activity":
        return StepView(snapshot, bar, "activity", _build_activity_view(snapshot, bar.join_info, "pad" in query))
    try:
        return StepView(snapshot, bar, snapshot.content_kind, _build_figure_view(snapshot, snapshot.step.figure, query))
    except UserError as error:
        return StepView(snapshot, bar, "problem", error)


def build_bar_view(snapshot: PlayerSnapshot) -> BarView:
    return BarView(
        snapshot,
        compute_player_version(snapshot),
        build_join_info(),
        _build_vote_result(snapshot),
        is_frozen=get_app_state().room.activities.frozen is not None,
        has_pending_action=get_player().has_pending_action(snapshot),
    )


def _build_vote_result(snapshot: PlayerSnapshot) -> VoteResult | None:
    vote = snapshot.activity
    if not (isinstance(vote, Vote) and vote.answer and snapshot.is_answered and snapshot.content_kind != "activity"):
        return None
    tally = vote.tally
    return VoteResult(vote.options[vote.answer], tally[vote.answer], tally.total())


def _build_activity_view(snapshot: PlayerSnapshot, join_info: JoinInfo | None, is_pad_requested: bool) -> ActivityView:
    room = get_app_state().room
    figure = snapshot.step.figure
    join_info = join_info if figure and figure.kind == "join" else None
    lacks_guests = isinstance(snapshot.activity, DrawingActivity) and not room.keys.count_guests()
    phone = play_view.build_view() if is_pad_requested or (lacks_guests and not join_info) else None
    return ActivityView(build_projector_view(room), build_controls_view(room), join_info, phone)


def _build_figure_view(snapshot: PlayerSnapshot, planned: PlannedFigure, query: Fields) -> object:
    figure = FIGURES[snapshot.content_kind]
    planned_fields = dict(planned.fields)
    if isinstance(snapshot.activity, LessonStep) and "model" in planned_fields:
        planned_fields["model"] = snapshot.activity.get_current_model_name(planned_fields["model"])
    fields = {name: query[name] for name in figure.list_url_fields() if name in query} or planned_fields
    if snapshot.line is not None:
        fields["line"] = str(snapshot.line)
    return figure.build_view(fields)
