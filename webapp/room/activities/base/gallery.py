"""The base class of activities that show a gallery of the room's digits and score models on them."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from msgspec import field

from webapp.errors import InputError, UserError
from webapp.models.evaluation import get_mnist_accuracy
from webapp.models.model import Model
from webapp.models.store import DEFAULT_MODEL
from webapp.room import drawings
from webapp.room.activities.base.activity import FormFields, PresenterActions, State
from webapp.room.activities.base.context import ActivityContext
from webapp.room.activities.base.drawing import DrawingActivity
from webapp.room.activities.base.settings import Settings
from webapp.room.drawings import DIGIT_COLLECTION, Drawing
from webapp.room.scoreboard import BATCH_SIZE, Tally, Tile
from webapp.translations import N_

DEFAULT_SCORED_MODELS = [DEFAULT_MODEL, "classic"]
MAX_SCORED_MODELS = 4
MAX_TILES = 48
SCORED_STATES = ("approved", "waiting")


class GallerySettings(Settings, frozen=True):
    # The models to score. If it is empty, the presenter's last choice is used.
    models: list[str] = field(default_factory=list)


class GalleryState(State, frozen=True):
    models: list[str] = field(default_factory=list)
    # The presenter's choice, which overrides `models`.
    scored: list[str] = field(default_factory=list)
    deleted_model: str | None = field(name="gone", default=None)
    # During a freeze: the scored models, and each drawing's (id, label, state), as the freeze began.
    frozen_models: list[str] = field(default_factory=list)
    frozen_drawings: list[tuple[int, str | None, drawings.DrawingState]] = field(default_factory=list)


@dataclass(frozen=True)
class ModelScore:
    name: str
    in_gallery: Tally
    in_all_rounds: Tally
    mnist_accuracy: float
    # If so, its score is optimistic.
    is_trained_on_group: bool

    @property
    def accuracy(self) -> float | None:
        return _compute_accuracy(self.in_gallery)

    @property
    def all_rounds_accuracy(self) -> float | None:
        return _compute_accuracy(self.in_all_rounds)


@dataclass(frozen=True)
class GalleryView:
    tiles: list[Tile]
    overflow_count: int
    has_legend: bool
    deleted_model: str | None
    scores: list[ModelScore]
    # The labeled drawings that count as errors until they are reviewed: in this gallery, and in all rounds.
    waiting_count: int
    total_waiting_count: int


class GalleryActivity[SettingsT: GallerySettings = Any](DrawingActivity[SettingsT, GalleryState]):
    state_type = GalleryState
    MODEL_FIELDS = ("models", "scored", "frozen_models")

    @classmethod
    def create_state(cls, context: ActivityContext, settings: SettingsT) -> GalleryState:
        for name in settings.models:
            context.get_digit_model(name)
        return GalleryState()

    @property
    def presenter_actions(self) -> PresenterActions:
        return {"score": self._add_model, "unscore": self._remove_model, "mark-with": self._move_model_first}

    @property
    def scored_models(self) -> dict[str, Model]:
        """The first one's verdicts go on the tiles and to the phones."""
        return load_scored_models(self.context, self._chosen_names)

    @property
    def submission_model(self) -> str:
        return next(iter(self.scored_models))

    def includes_drawing(self, drawing: Drawing) -> bool:
        return drawing.activity == self.id

    def add_drawing(self, guest: int, send_key: str, strokes: str, asked: str | None) -> int:
        drawing_id = super().add_drawing(guest, send_key, strokes, asked)
        # Update the stored verdicts even while no page shows the gallery.
        if drawing_id % BATCH_SIZE == 0:
            self.build_projector_view()
        return drawing_id

    def build_projector_view(self) -> GalleryView:
        scoreboard = self.context.scoreboard
        state = self.state
        frozen_models = state.frozen_models if self.context.frozen_activity_id == self.id else []
        models = load_scored_models(self.context, frozen_models or self._chosen_names)
        all_drawings = self._list_frozen_drawings(state) if frozen_models else self._list_scored_drawings()
        included = list(filter(self.includes_drawing, all_drawings))
        approved = [drawing for drawing in included if drawing.state == "approved"]
        tiles = scoreboard.build_tiles(next(iter(models.values())), approved)
        return GalleryView(
            tiles=tiles[:MAX_TILES],
            overflow_count=max(len(tiles) - MAX_TILES, 0),
            has_legend=bool(tiles) and tiles[0].is_correct is False and not self.context.is_frozen,
            deleted_model=state.deleted_model,
            scores=[
                ModelScore(
                    name,
                    scoreboard.compute_tally(model, included),
                    scoreboard.compute_tally(model, all_drawings),
                    get_mnist_accuracy(model),
                    self.context.is_trained_on_group(model),
                )
                for name, model in models.items()
            ],
            waiting_count=_count_waiting(included),
            total_waiting_count=_count_waiting(all_drawings),
        )

    def get_projector_version(self) -> object:
        return self.context.scoreboard.revision

    def on_freeze(self) -> None:
        snapshot = [(drawing.id, drawing.label, drawing.state) for drawing in self._list_scored_drawings()]
        self.update(frozen_models=list(self.scored_models), frozen_drawings=snapshot)

    def on_unfreeze(self) -> None:
        self.update(frozen_models=[], frozen_drawings=[])

    def on_model_deleted(self, name: str) -> None:
        if name in self._chosen_names:
            self.update(deleted_model=name)

    @property
    def _chosen_names(self) -> list[str]:
        return self.state.scored or self.current_settings.models or self.context.find_latest_list("scored")

    def _list_scored_drawings(self) -> list[Drawing]:
        revealed = self.context.drawings.find(collection=DIGIT_COLLECTION, revealed=True)
        return [drawing for drawing in revealed if drawing.state in SCORED_STATES]

    def _list_frozen_drawings(self, state: GalleryState) -> list[Drawing]:
        """Only hiding a drawing or removing its guest takes effect during a freeze."""
        current = {drawing.id: drawing for drawing in self.context.drawings.find(collection=DIGIT_COLLECTION)}
        return [
            current[drawing_id]._replace(label=label, state=drawing_state)
            for drawing_id, label, drawing_state in state.frozen_drawings
            if drawing_id in current and current[drawing_id].state in SCORED_STATES
        ]

    def _add_model(self, fields: FormFields) -> None:
        name, other_names = self._parse_model(fields)
        self._set_scored_models([*other_names, name])

    def _remove_model(self, fields: FormFields) -> None:
        name, other_names = self._parse_model(fields)
        self._set_scored_models(other_names or [name])

    def _move_model_first(self, fields: FormFields) -> None:
        name, other_names = self._parse_model(fields)
        self._set_scored_models([name, *other_names])

    def _parse_model(self, fields: FormFields) -> tuple[str, list[str]]:
        """Return the field "model", and the names of the other scored models."""
        name = fields.get("model", "")
        self.context.get_digit_model(name)
        return name, [other for other in self.scored_models if other != name]

    def _set_scored_models(self, names: list[str]) -> None:
        if len(names) > MAX_SCORED_MODELS:
            raise InputError(
                N_("The screen has space for %(limit)s scores. Take one off first."), limit=MAX_SCORED_MODELS
            )
        self.update(scored=names, deleted_model=None)


def load_scored_models(context: ActivityContext, names: list[str]) -> dict[str, Model]:
    """Return those of `names` that can be loaded, or else DEFAULT_SCORED_MODELS."""
    models = {}
    for name in names:
        with suppress(UserError):
            models[name] = context.get_digit_model(name)
    return models or {name: context.get_digit_model(name) for name in DEFAULT_SCORED_MODELS}


def _compute_accuracy(tally: Tally) -> float | None:
    return tally.correct_count / tally.total_count if tally.total_count else None


def _count_waiting(scored_drawings: list[Drawing]) -> int:
    return sum(drawing.state == "waiting" and drawing.label is not None for drawing in scored_drawings)
