import numpy as np
import pytest

from webapp.explain.learning import tiny_task
from webapp.explain.learning.notebook_source import load_notebook_source
from webapp.explain.learning.small_task import INPUTS, TARGETS, train_network
from webapp.explain.learning.weights import compute_loss_curve, flatten_weights


@pytest.mark.parametrize("seed", range(5))
def test_update_follows_gradient_for_who_but_not_for_wih(seed):
    before, _ = train_network(load_notebook_source(), seed, 3)
    after, _ = train_network(load_notebook_source(), seed, 3, update_count=1)
    curves = [compute_loss_curve(before, after, index, INPUTS, TARGETS) for index in range(18)]
    assert [curve.follows_gradient for curve in curves] == [False] * 9 + [True] * 9


@pytest.mark.parametrize("hidden_size", [2, 4, 8])
def test_training_solves_tiny_task(hidden_size):
    weights = tiny_task.initialize_weights(hidden_size)
    losses = tiny_task.compute_epoch_losses(30, hidden_size)
    assert len(weights) == 4 * hidden_size
    assert losses[0] == tiny_task.compute_total_loss(weights) > tiny_task.TARGET_LOSS > losses[-1]
    assert np.array_equal(flatten_weights(tiny_task.build_network(weights)), weights)
