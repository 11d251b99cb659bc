"""The bits page's URL fields. The server stores nothing, so each visitor has an independent network."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from werkzeug.datastructures import MultiDict

from webapp.datasets.bits import STANDARD_TABLE, PatternTable, parse_pattern, parse_table
from webapp.errors import InputError
from webapp.options import NumberOption
from webapp.training.bits import DEFAULT_HIDDEN_SIZE, STEP_COUNT, STEPS_PER_CHECKPOINT
from webapp.training.options import SEED
from webapp.translations import N_
from webapp.web.page_state import PageState, split_list, url_field

BIT_COUNT = 4
LEVEL = NumberOption("level", N_("A bit's level"), 0.0, 1.0)
NOISE = NumberOption("noise", N_("Noise"), 0.0, 1.0)
NOISE_SEED = NumberOption("roll", N_("The roll of the dice"), 0, 999_999)
HIDDEN_SIZE = NumberOption("hidden", N_("Hidden neurons"), 1, 12)
STEP = NumberOption("step", N_("The step"), 0, STEP_COUNT)
PANELS = {"patterns": N_("Patterns"), "slide": N_("Slide"), "replay": N_("Replay"), "teach": N_("Teach")}

# One input level from 0 to 1 for each bit.
type Levels = tuple[float, ...]


def parse_bits(text: str) -> Levels:
    return tuple(parse_pattern(text))


def format_bits(levels: Levels) -> str:
    """Return the nearest pattern, such as "1110"."""
    return "".join("1" if level >= 0.5 else "0" for level in levels)


def parse_levels(text: str) -> Levels:
    levels = tuple(map(LEVEL.parse, split_list(text)))
    if len(levels) != BIT_COUNT:
        raise InputError(N_("There are four bits, so four levels are needed, not %(found)s."), found=len(levels))
    return levels


def format_levels(levels: Levels) -> str:
    return ",".join(f"{level:g}" for level in levels)


def parse_step(text: str) -> int:
    """Round down to a step that has a checkpoint."""
    return STEP.parse(text) // STEPS_PER_CHECKPOINT * STEPS_PER_CHECKPOINT


def parse_panel(text: str) -> str:
    """If `text` lists several panels, return the one that comes last in PANELS."""
    return next((panel for panel in reversed(PANELS) if panel in split_list(text)), "patterns")


@dataclass(frozen=True)
class BitsState(PageState):
    # The switches set `bits` and the sliders set `slider_levels`. `levels` combines them.
    bits: Levels | None = url_field("bits", parse_bits, None, format_bits)
    slider_levels: Levels | None = url_field("level", parse_levels, None, format_levels)
    noise: float = url_field("noise", NOISE.parse, 0.0)
    noise_seed: int = url_field("roll", NOISE_SEED.parse, 0)
    table: PatternTable = url_field("table", lambda text: parse_table(split_list(text)), STANDARD_TABLE, ",".join)
    hidden_size: int = url_field("hidden", HIDDEN_SIZE.parse, DEFAULT_HIDDEN_SIZE)
    seed: int = url_field("seed", SEED.parse, 0)
    step: int = url_field("step", parse_step, STEP_COUNT)
    # Which ids are valid depends on the network, so `build_view` checks it.
    neuron_id: str = url_field("neuron", str, "")
    panel: str = url_field("open", parse_panel, "patterns")

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> Self:
        """The form repeats "level" and "table" once for each control. Join them, as a link does."""
        return super().from_query({name: ",".join(values) for name, values in MultiDict(query).lists()})

    @property
    def levels(self) -> Levels:
        return self.bits or self.slider_levels or parse_bits(STANDARD_TABLE[0])

    @property
    def pattern(self) -> str:
        return format_bits(self.levels)

    @property
    def is_binary(self) -> bool:
        return set(self.levels) <= {0, 1}
