import numpy as np
import pytest

from tests.support.room import extract_version, strip_tags
from tests.support.voting import post_guest_action
from webapp.explain.learning.tiny_task import EXAMPLES, LEARNING_RATE, SEED, TARGET_LOSS, compute_total_loss
from webapp.explain.learning.weights import flatten_weights
from webapp.network.notebook import NeuralNetwork
from webapp.room.activities import be_the_network
from webapp.room.activity_store import ActivityStore


@pytest.fixture
def no_cooldown(monkeypatch):
    monkeypatch.setattr(be_the_network, "MAX_COOLDOWN_SECONDS", 0)


def start_game(room, guest_count=0):
    for _ in range(guest_count):
        room.keys.admit_guest()
    return room.activities.start("be_the_network", {})


@pytest.mark.parametrize(("guest_count", "turn_count"), [(1, 150), (3, 90), (8, 40), (30, 30), (200, 20)])
def test_greedy_guests_reach_target_loss(room, no_cooldown, guest_count, turn_count):
    """Each guest reverses direction when the error does not fall. In a small room they also swap weights."""
    game = start_game(room, guest_count)
    is_increasing = dict.fromkeys(range(1, guest_count + 1), True)
    move_counts = dict.fromkeys(range(1, guest_count + 1), 0)
    for guest in [*is_increasing] * turn_count:
        game.handle_guest_action(guest, "nudge", {"direction": "up" if is_increasing[guest] else "down"})
        is_increasing[guest] ^= game.moves[-1].error_after >= game.moves[-1].error_before
        move_counts[guest] += 1
        if guest_count < 8 and move_counts[guest] % 6 == 0:
            game.handle_guest_action(guest, "swap", {})
        if game.current_snapshot.error < TARGET_LOSS:
            break
    assert compute_total_loss(np.array(game.current_snapshot.weights)) < TARGET_LOSS
    assert move_counts[1] > 5, "The game converged within five moves per guest."


def test_nudge_changes_only_assigned_weight_and_all_phones_see_error(room, join):
    mover = join()
    watcher = join()
    game = start_game(room)
    seen = extract_version(watcher.get_fragment())
    reply = post_guest_action(mover, "nudge", direction="up").text
    assert np.subtract(game.current_snapshot.weights, game.state.start.weights) == pytest.approx(
        [0, 0.5 / 2**0.5, 0, 0, 0, 0, 0, 0]
    )
    assert (
        "lowered the error" if game.current_snapshot.error < game.state.start.error else "raised the error"
    ) in reply
    error = compute_total_loss(np.array(game.current_snapshot.weights))
    assert f"error {error:.3f}" in strip_tags(watcher.client.get("/play/poll", query_string={"seen": seen}).text)


def test_large_room_enforces_cooldown(room, phone):
    game = start_game(room, 60)
    post_guest_action(phone, "nudge", direction="up")
    assert 'aria-disabled="true"' in post_guest_action(phone, "nudge", direction="up").text and len(game.moves) == 1


def test_late_guests_get_unassigned_weights_and_swap_takes_least_recently_used(room, no_cooldown):
    game = start_game(room, 3)
    assert len({game.get_weight_index(guest) for guest in range(1, 9)}) == 8
    for guest in 1, 2, 3, 4, 6, 7, 8:
        game.handle_guest_action(guest, "nudge", {"direction": "up"})
    game.handle_guest_action(1, "swap", {})
    assert game.get_weight_index(1) == game.get_weight_index(5)


def test_game_continues_after_restart(room, presenter, phone):
    start_game(room)
    post_guest_action(phone, "nudge", direction="down")
    post_guest_action(phone, "swap")
    post_guest_action(phone, "nudge", direction="up")
    before = phone.get_fragment(), presenter.get_stage()
    room.activities = ActivityStore(room.activities.context)
    assert (phone.get_fragment(), presenter.get_stage()) == before


def test_rule_trains_from_same_initial_weights(room, presenter, click_next, monkeypatch):
    game = start_game(room)
    presenter.post_action("nudge", direction="up")
    assert (click_next(), click_next()) == ("race", None) and "slow motion" in presenter.get_stage()
    presenter.post_action("nudge", direction="up")
    monkeypatch.setattr(be_the_network, "RACE_SECONDS", 1e-9)
    network = NeuralNetwork(2, 2, 2, LEARNING_RATE, seed=SEED)
    assert flatten_weights(network).tolist() == game.state.start.weights
    for example in EXAMPLES * be_the_network.RULE_EPOCH_COUNT:
        network.train(*example)
    assert game.build_projector_view().snapshot.weights == pytest.approx(flatten_weights(network))
    assert f"1 step 0.0 s The rule's error {compute_total_loss(flatten_weights(network)):.3f} Goal after" in strip_tags(
        presenter.get_stage()
    )


@pytest.mark.parametrize("guest_count", range(0, 33, 4))
def test_rule_reaches_target_loss_at_every_network_size(room, click_next, monkeypatch, guest_count):
    monkeypatch.setattr(be_the_network, "RACE_SECONDS", 1e-9)
    game = start_game(room, guest_count)
    click_next()
    assert game.build_projector_view().rule_history.solved_step


def test_retried_nudge_applies_once_even_after_restart_game(room, join, no_cooldown):
    first = join()
    second = join()
    start_game(room)
    for phone, key in (first, "a"), (first, "a"), (first, "b"), (first, "a"), (second, "a"):
        assert post_guest_action(phone, "nudge", direction="up", key=key).status_code == 200
    room.activities = ActivityStore(room.activities.context)
    post_guest_action(first, "nudge", direction="up", key="b")
    assert [(move.guest, move.request_key) for move in room.activities.current.moves] == [(1, "a"), (1, "b"), (2, "a")]


def test_retried_swap_applies_once(room, phone):
    game = start_game(room)
    indices = []
    for key in "aab":
        post_guest_action(phone, "swap", key=key)
        indices.append(game.get_weight_index(1))
    assert indices[0] == indices[1] != indices[2]


def test_presenter_cannot_nudge_while_frozen(room, presenter):
    game = start_game(room)
    presenter.post("freeze")
    presenter.post_action("nudge", direction="up")
    assert game.moves == []
