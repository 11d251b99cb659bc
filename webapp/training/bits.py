"""The bits network: four inputs, a few hidden neurons, and an output for each class of a table."""

from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from webapp.datasets.bits import STANDARD_TABLE, PatternTable, parse_pattern, to_bit_inputs
from webapp.errors import Notice
from webapp.network.layers import Dense, Sigmoid
from webapp.network.losses import compute_cross_entropy, compute_cross_entropy_gradients
from webapp.network.network import Network
from webapp.network.optimizers import AdamW
from webapp.translations import N_, Nn_

DEFAULT_HIDDEN_SIZE = 6
MIN_SUFFICIENT_HIDDEN_SIZE = 5
STEP_COUNT = 400
STEPS_PER_CHECKPOINT = 5
LEARNING_RATE = 0.2
MIN_LEARNED_OUTPUT = 0.9


@dataclass(frozen=True)
class Checkpoint:
    network: Network
    loss: float
    # The classes whose own pattern does not give their output the largest value, of at least MIN_LEARNED_OUTPUT.
    unlearned_classes: list[int]


@lru_cache(maxsize=64)
def train_bits_network(
    table: PatternTable = STANDARD_TABLE, hidden_size: int = DEFAULT_HIDDEN_SIZE, seed: int = 0
) -> list[Checkpoint]:
    """Train on `table` by full-batch gradient descent. Return checkpoints from the initial to the final weights."""
    rng = np.random.default_rng(seed)
    labels = np.arange(len(table))
    network = Network(
        [
            Dense.initialize_random(rng, 4, hidden_size),
            Sigmoid(),
            Dense.initialize_random(rng, hidden_size, len(table)),
            Sigmoid(),
        ]
    )
    inputs = to_bit_inputs([parse_pattern(pattern) for pattern in table])
    targets = np.eye(len(table), dtype=np.float32)
    optimizer = AdamW(network.parameters)
    checkpoints = []
    for step in range(STEP_COUNT + 1):
        if step % STEPS_PER_CHECKPOINT == 0:
            outputs = network.forward(inputs)
            learned_mask = (outputs.argmax(axis=1) == labels) & (outputs.diagonal() >= MIN_LEARNED_OUTPUT)
            loss = compute_cross_entropy(network, outputs, targets)
            checkpoints.append(Checkpoint(deepcopy(network), loss, labels[~learned_mask].tolist()))
        optimizer.step(compute_cross_entropy_gradients(network, inputs, targets), LEARNING_RATE, len(table))
    return checkpoints


def diagnose_unlearned_classes(table: PatternTable, final_checkpoint: Checkpoint) -> Notice | None:
    """Return the likely reason why some classes of `table` are not learned, or None if all are."""
    if not final_checkpoint.unlearned_classes:
        return None
    for pattern in table:
        if len(labels := [label for label, other in enumerate(table) if other == pattern]) > 1:
            return Notice(
                N_("Classes %(one)s and %(other)s share the pattern %(pattern)s. No network can tell them apart."),
                one=labels[0],
                other=labels[1],
                pattern=pattern,
            )
    is_too_narrow = final_checkpoint.network.trainable_layers[0].neuron_count < MIN_SUFFICIENT_HIDDEN_SIZE
    return Notice(
        Nn_(
            "%(count)s class is not learned: too few hidden neurons leave too little room.",
            "%(count)s classes are not learned: too few hidden neurons leave too little room.",
        )
        if is_too_narrow
        else Nn_(
            "%(count)s class is not learned: the learning got stuck. Try another seed.",
            "%(count)s classes are not learned: the learning got stuck. Try another seed.",
        ),
        count=len(final_checkpoint.unlearned_classes),
    )
