"""Be the network: the room does coordinate descent by hand, one weight a phone, and then races backpropagation."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil, sqrt
from sqlite3 import Row
from typing import NamedTuple

import numpy as np
from msgspec import field

from webapp.explain.learning.notebook_source import query_outputs, report_notebook_errors
from webapp.explain.learning.tiny_task import (
    EXAMPLES,
    TARGET_LOSS,
    build_network,
    compute_total_loss,
    initialize_weights,
)
from webapp.explain.learning.weights import flatten_weights
from webapp.network.layers import Array
from webapp.options import ChoiceOption
from webapp.room.activities.base.activity import Activity, FormFields, GuestActions, PresenterActions, State
from webapp.room.activities.base.context import ActivityContext
from webapp.room.activities.base.drawing import MAX_KEY_LENGTH
from webapp.room.activities.base.settings import Settings
from webapp.room.drawings import PRESENTER_GUEST_ID
from webapp.room.moves import Move
from webapp.translations import N_

WEIGHTS_PER_NEURON = 4
MIN_HIDDEN_SIZE = 2
MAX_HIDDEN_SIZE = 8
STEP_SIZE = 0.5
MAX_WEIGHT = 8.0
# A cooldown after each move limits the whole room to this rate, so that the error changes slowly enough to follow.
MOVES_PER_SECOND = 15
MAX_COOLDOWN_SECONDS = 4.0
MAX_MOVES = 20_000
RULE_EPOCH_COUNT = 30
RACE_SECONDS = 8
MAX_CURVE_POINTS = 150
MIN_CHART_STEPS = 60
DIRECTION = ChoiceOption("direction", N_("The direction"), ("up", "down"))


class Snapshot(NamedTuple):
    """The network after one step."""

    weights: list[float]
    error: float
    # Shape (examples, outputs).
    outputs: list[list[float]]


class BeTheNetworkState(State, frozen=True):
    start: Snapshot
    # Whether the presenter holds a weight although phones have joined.
    presenter_plays: bool = field(name="at_laptop", default=False)
    # The learning rule's snapshots, the cumulative training time of each, and the time at which their replay began.
    rule_snapshots: list[Snapshot] = field(name="rule", default_factory=list)
    rule_seconds: list[float] = field(default_factory=list)
    race_start_time: float = field(name="raced_at", default=0.0)


@dataclass(frozen=True)
class ErrorHistory:
    """The error and the elapsed time at the start and after each step."""

    errors: Sequence[float]
    seconds: Sequence[float]

    @property
    def step_count(self) -> int:
        return len(self.errors) - 1

    @property
    def solved_step(self) -> int | None:
        return next((step for step, error in enumerate(self.errors) if error < TARGET_LOSS), None)

    @property
    def curve(self) -> list[tuple[int, float]]:
        """(step, error) pairs, downsampled to about MAX_CURVE_POINTS."""
        steps = [*range(0, self.step_count, ceil(len(self.errors) / MAX_CURVE_POINTS)), self.step_count]
        return [(step, self.errors[step]) for step in steps]


@dataclass(frozen=True)
class PhoneView:
    snapshot: Snapshot
    weight_index: int
    # The effect of the guest's last move, or None unless that was on this weight.
    error_change: float | None
    cooldown_seconds: float
    target_error: float = TARGET_LOSS


@dataclass(frozen=True)
class ProjectorView:
    snapshot: Snapshot
    # The inputs, outputs and targets of each example.
    truth_table: list[tuple[Sequence[float], ...]]
    room_history: ErrorHistory
    rule_history: ErrorHistory | None
    is_replaying: bool
    # The limits of the chart's axes.
    max_step: int
    max_error: float
    presenter: PhoneView | None
    target_error: float = TARGET_LOSS


@dataclass(frozen=True)
class ControlsView:
    presenter_plays: bool


class BeTheNetwork(Activity[Settings, BeTheNetworkState]):
    """Its phases are "open" and "race". Moves are cached in memory, so that a poll needs no query."""

    settings_type = Settings
    state_type = BeTheNetworkState

    def __init__(self, context: ActivityContext, row: Row) -> None:
        super().__init__(context, row)
        self.moves: list[Move] = []
        self._last_move_by_guest: dict[int, Move] = {}
        self._move_keys: set[tuple[int, str | None]] = set()
        self._swap_key_by_guest: dict[int, str | None] = {}
        # Weight indices, least recently used first.
        self._weight_queue = list(range(len(self.state.start.weights)))
        weights = np.array(self.state.start.weights)
        for move in context.moves.list_moves(self.id):
            weights[move.weight_index] = move.value
            self._cache_move(move)
        self.current_snapshot = _take_snapshot(weights) if self.moves else self.state.start

    @classmethod
    def create_state(cls, context: ActivityContext, settings: Settings) -> BeTheNetworkState:
        """The network has about one weight for each guest, up to a size that can still be drawn."""
        hidden_size = min(max(ceil(context.keys.count_guests() / WEIGHTS_PER_NEURON), MIN_HIDDEN_SIZE), MAX_HIDDEN_SIZE)
        return BeTheNetworkState(_take_snapshot(initialize_weights(hidden_size)))

    @property
    def presenter_actions(self) -> PresenterActions:
        return {
            "race": self._start_race,
            "reopen": lambda _: self.update("open"),
            "at-laptop": lambda _: self.update(presenter_plays=True),
            "nudge": partial(self._play_as_presenter, "nudge"),
            "swap": partial(self._play_as_presenter, "swap"),
        }

    @property
    def guest_actions(self) -> GuestActions:
        """Both are idempotent: a phone that retries a request repeats its field "key"."""
        return {"nudge": self._nudge_weight, "swap": self._swap_weight}

    @property
    def next_action(self) -> str | None:
        return "race" if self.phase == "open" else None

    def get_weight_index(self, guest: int) -> int:
        """Guest ids are consecutive, so the default assigns the weights evenly. A swap is stored as an answer."""
        index: int | None = self.context.answers.get(self.id, guest)
        return guest % len(self._weight_queue) if index is None else index

    def get_phone_version(self) -> object:
        return len(self.moves)

    def get_projector_version(self) -> object:
        return self._get_replay_length()

    def build_phone_view(self, guest: int) -> PhoneView:
        index = self.get_weight_index(guest)
        move = self._last_move_by_guest.get(guest)
        error_change = move.error_after - move.error_before if move and move.weight_index == index else None
        return PhoneView(self.current_snapshot, index, error_change, self._get_cooldown_seconds(guest))

    def build_projector_view(self) -> ProjectorView:
        moves = self.moves.copy()
        room_errors = [self.state.start.error, *(move.error_after for move in moves)]
        replayed = self.state.rule_snapshots[: self._get_replay_length()]
        rule_errors = [snapshot.error for snapshot in replayed]
        snapshot = replayed[-1] if replayed else self.current_snapshot
        return ProjectorView(
            snapshot=snapshot,
            truth_table=[
                (inputs, outputs, targets)
                for (inputs, targets), outputs in zip(EXAMPLES, snapshot.outputs, strict=True)
            ],
            room_history=ErrorHistory(room_errors, [0, *(move.time - moves[0].time for move in moves)]),
            rule_history=ErrorHistory(rule_errors, self.state.rule_seconds) if replayed else None,
            is_replaying=0 < len(replayed) < len(self.state.rule_snapshots),
            max_step=max(len(moves), MIN_CHART_STEPS),
            max_error=1.1 * max(room_errors + rule_errors),
            presenter=self.build_phone_view(PRESENTER_GUEST_ID) if self._presenter_plays and not replayed else None,
        )

    def build_controls_view(self) -> ControlsView:
        return ControlsView(self._presenter_plays)

    @property
    def _presenter_plays(self) -> bool:
        return self.state.presenter_plays or not self.context.keys.count_guests()

    def _get_replay_length(self) -> int:
        """Return how many `rule_snapshots` to show now. Training takes milliseconds, so it is replayed slowly."""
        if self.phase != "race":
            return 0
        fraction = min(abs(time.time() - self.state.race_start_time) / RACE_SECONDS, 1)
        return 1 + int(fraction * (len(self.state.rule_snapshots) - 1))

    def _get_cooldown_seconds(self, guest: int) -> float:
        if guest == PRESENTER_GUEST_ID or guest not in self._last_move_by_guest:
            return 0
        cooldown = min((self.context.keys.count_guests() - 1) / MOVES_PER_SECOND, MAX_COOLDOWN_SECONDS)
        return max(cooldown - abs(time.time() - self._last_move_by_guest[guest].time), 0)

    def _start_race(self, fields: FormFields) -> None:
        snapshots, seconds = _train_with_rule(np.array(self.state.start.weights))
        self.update("race", rule_snapshots=snapshots, rule_seconds=seconds, race_start_time=time.time())

    def _play_as_presenter(self, action: str, fields: FormFields) -> None:
        if not self.context.is_frozen:
            self.handle_guest_action(PRESENTER_GUEST_ID, action, fields)

    def _nudge_weight(self, guest: int, fields: FormFields) -> None:
        key = _parse_request_key(fields)
        is_retry = key is not None and (guest, key) in self._move_keys
        if is_retry or self.phase != "open" or self._get_cooldown_seconds(guest) or len(self.moves) >= MAX_MOVES:
            return
        sign = 1 if DIRECTION.read(fields) == "up" else -1
        # With a constant step size, a large room would converge before anyone had seen how.
        step_size = STEP_SIZE / sqrt(self.context.keys.count_guests() or 1)
        index = self.get_weight_index(guest)
        weights = np.array(self.current_snapshot.weights)
        weights[index] = np.clip(weights[index] + sign * step_size, -MAX_WEIGHT, MAX_WEIGHT)
        snapshot = _take_snapshot(weights)
        move = Move(
            guest, key, index, snapshot.weights[index], self.current_snapshot.error, snapshot.error, time.time()
        )
        self.context.moves.add(self.id, len(self.moves) + 1, move)
        self.current_snapshot = snapshot
        self._cache_move(move)

    def _swap_weight(self, guest: int, fields: FormFields) -> None:
        """Give `guest` the least recently used weight other than their own."""
        key = _parse_request_key(fields)
        if key is None or key != self._swap_key_by_guest.get(guest):
            self._mark_weight_used(self.get_weight_index(guest))
            self.context.answers.set(self.id, guest, self._weight_queue[0])
            self._mark_weight_used(self._weight_queue[0])
            self._swap_key_by_guest[guest] = key

    def _cache_move(self, move: Move) -> None:
        self._last_move_by_guest[move.guest] = move
        self._move_keys.add((move.guest, move.request_key))
        self._mark_weight_used(move.weight_index)
        self.moves.append(move)

    def _mark_weight_used(self, index: int) -> None:
        self._weight_queue.remove(index)
        self._weight_queue.append(index)


def _parse_request_key(fields: FormFields) -> str | None:
    return fields.get("key", "")[:MAX_KEY_LENGTH] or None


def _take_snapshot(weights: Array) -> Snapshot:
    with report_notebook_errors():
        network = build_network(weights)
        outputs = [query_outputs(network, inputs).tolist() for inputs, _ in EXAMPLES]
        return Snapshot(weights.tolist(), float(compute_total_loss(weights)), outputs)


def _train_with_rule(weights: Array) -> tuple[list[Snapshot], list[float]]:
    """Return a snapshot at `weights` and after each call of `NeuralNetwork.train`, and their cumulative seconds."""
    network = build_network(weights)
    snapshots = [_take_snapshot(weights)]
    seconds = [0.0]
    with report_notebook_errors():
        for inputs, targets in EXAMPLES * RULE_EPOCH_COUNT:
            start_time = time.perf_counter()
            network.train(inputs, targets)
            seconds.append(seconds[-1] + time.perf_counter() - start_time)
            snapshots.append(_take_snapshot(flatten_weights(network)))
    return snapshots, seconds
