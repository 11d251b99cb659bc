"""Train the bits network, run it on the page's input, and collect what the templates show."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, ClassVar, NamedTuple

import numpy as np
from flask import url_for

from webapp.datasets.bits import PATTERNS, to_bit_inputs
from webapp.errors import Notice
from webapp.explain.neurons import parse_neuron
from webapp.network.layers import Array
from webapp.network.network import Network
from webapp.training.bits import STEPS_PER_CHECKPOINT, Checkpoint, diagnose_unlearned_classes, train_bits_network
from webapp.training.options import SEED
from webapp.translations import _
from webapp.web.figures.bits_diagram import BitsDiagram, build_bits_diagram
from webapp.web.figures.geometry import create_linear_scale, format_polyline
from webapp.web.figures.neuron_card import NeuronCard, build_neuron_card
from webapp.web.pages.bits.state import BIT_COUNT, HIDDEN_SIZE, PANELS, BitsState, parse_bits


class Segment(NamedTuple):
    """A range of one bit's level, in percent, over which one class wins."""

    class_index: int
    start: int
    stop: int
    is_current: bool


@dataclass(frozen=True)
class BitsView:
    defaults: ClassVar = BitsState()
    patterns: ClassVar = {pattern: parse_bits(pattern) for pattern in PATTERNS}
    hidden_sizes: ClassVar = range(HIDDEN_SIZE.minimum, HIDDEN_SIZE.maximum + 1)
    seed_option: ClassVar = SEED
    steps_per_checkpoint: ClassVar = STEPS_PER_CHECKPOINT

    state: BitsState
    # (name, translated title)
    panels: list[tuple[str, str]]
    checkpoint: Checkpoint
    learned_count: int
    # Why training leaves some classes unlearned, if it does.
    diagnosis: Notice | None
    top_class: int
    top_output: float
    diagram: BitsDiagram
    card: NeuronCard | None
    # These two are computed only while their panel is open. `sweeps` has one list for each bit.
    sweeps: list[list[Segment]]
    loss_polyline: str

    def build_url(self, **changes: Any) -> str:
        """Return a link to this page. `changes` are attributes of BitsState."""
        state = replace(self.state, **changes)
        if state.is_binary:
            state = replace(state, bits=state.levels, slider_levels=None)
        return f"{url_for('bits.show_page')}?{state.to_query_string()}"


def build_view(state: BitsState) -> BitsView:
    # Lowering `hidden_size` may have removed the selected neuron.
    if state.neuron_id in {f"1.{number}" for number in range(state.hidden_size, HIDDEN_SIZE.maximum)}:
        state = replace(state, neuron_id="")
    checkpoints = train_bits_network(state.table, state.hidden_size, state.seed)
    checkpoint_index = state.step // STEPS_PER_CHECKPOINT
    checkpoint = checkpoints[checkpoint_index]
    network = checkpoint.network
    neuron = parse_neuron(state.neuron_id, network) if state.neuron_id else None
    activations = network.compute_activations(_compute_inputs(state, np.array(state.levels)))
    return BitsView(
        state=state,
        panels=[(name, _(title)) for name, title in PANELS.items()],
        checkpoint=checkpoint,
        learned_count=len(state.table) - len(checkpoint.unlearned_classes),
        diagnosis=diagnose_unlearned_classes(state.table, checkpoints[-1]),
        top_class=int(activations[-1].argmax()),
        top_output=float(activations[-1].max()),
        diagram=build_bits_diagram(network, activations, neuron),
        card=build_neuron_card(network, activations, neuron) if neuron else None,
        sweeps=[_sweep_bit(state, network, index) for index in range(BIT_COUNT)] if state.panel == "slide" else [],
        loss_polyline=_plot_loss(checkpoints, checkpoint_index) if state.panel == "replay" else "",
    )


def _compute_inputs(state: BitsState, levels: Array) -> Array:
    """Noise moves each of `levels`, of shape (4,) or (rows, 4), a random fraction toward its complement."""
    fractions = state.noise * np.random.default_rng(state.noise_seed).random(BIT_COUNT)
    return to_bit_inputs(levels + fractions * (1 - 2 * levels))


def _sweep_bit(state: BitsState, network: Network, bit_index: int) -> list[Segment]:
    """Vary one bit from 0 to 1 with the others fixed, and group the levels by their top class."""
    levels = np.tile(state.levels, (101, 1))
    levels[:, bit_index] = np.linspace(0, 1, 101)
    top_classes = network.forward(_compute_inputs(state, levels)).argmax(axis=1).tolist()
    current_percent = round(100 * state.levels[bit_index])
    groups = [(class_index, list(percents)) for class_index, percents in groupby(range(101), top_classes.__getitem__)]
    return [
        Segment(class_index, percents[0], min(percents[-1] + 1, 100), current_percent in percents)
        for class_index, percents in groups
    ]


def _plot_loss(checkpoints: list[Checkpoint], last_index: int) -> str:
    """Return a polyline in a 240×72 viewBox. The axes cover all `checkpoints`, so they stay fixed during a replay."""
    losses = [checkpoint.loss for checkpoint in checkpoints]
    scale_x = create_linear_scale(0, len(losses) - 1, 4, 236)
    scale_y = create_linear_scale(0, max(losses), 66, 6)
    return format_polyline((scale_x(index), scale_y(losses[index])) for index in range(last_index + 1))
