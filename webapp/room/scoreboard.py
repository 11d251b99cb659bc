"""Each model's verdicts on the room's digits: the single source of the gallery's marks and of the scores."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import batched
from typing import NamedTuple
from weakref import WeakKeyDictionary

from webapp.errors import StorageError
from webapp.models.model import Model
from webapp.models.prediction import Verdict, compute_verdicts
from webapp.room.database import Database
from webapp.room.drawings import DIGIT_COLLECTION, Drawing, DrawingStore, to_images
from webapp.room.verdict_store import load_verdicts, save_verdicts

# Verdicts are computed and saved this many at a time, so that a single new drawing costs no extra disk write.
BATCH_SIZE = 50
# A request computes up to this many missing verdicts itself, and leaves more to a background thread.
MAX_INLINE_COUNT = 300


class Tile(NamedTuple):
    drawing: Drawing
    verdict: Verdict | None = None

    @property
    def is_correct(self) -> bool | None:
        return self.verdict.is_correct(self.drawing.label) if self.verdict and self.drawing.label else None


class Tally(NamedTuple):
    correct_count: int
    total_count: int
    # How many of `out_of` have no verdict yet. `right` is final only when this is 0.
    pending_count: int = 0


@dataclass
class _VerdictCache:
    verdicts: dict[int, Verdict]
    unsaved: dict[int, Verdict] = field(default_factory=dict)
    job: Future[None] | None = None


class Scoreboard:
    """Caches verdicts in memory and in the database, so that each model predicts each drawing once."""

    def __init__(self, drawings: DrawingStore, database: Database) -> None:
        self._drawings = drawings
        self._database = database
        self._caches: WeakKeyDictionary[Model, _VerdictCache] = WeakKeyDictionary()
        self._lock = threading.Lock()
        self._executor = ThreadPoolExecutor(1)
        self._is_closed = False
        # Increases as the background thread progresses, so that pages know to render again.
        self.revision = 0

    def build_tiles(self, model: Model, drawings: list[Drawing]) -> list[Tile]:
        """Return a tile for each of `drawings`, stably sorted with the misclassified ones first."""
        verdicts = self.get_verdicts(model, drawings)
        tiles = [Tile(drawing, verdicts.get(drawing.id)) for drawing in drawings]
        return sorted(tiles, key=lambda tile: tile.is_correct is not False)

    def compute_tally(self, model: Model, drawings: list[Drawing]) -> Tally:
        """Score the labeled `drawings`. One that is waiting for review counts as incorrect, whatever the verdict."""
        labeled = [drawing for drawing in drawings if drawing.label]
        approved = [drawing for drawing in labeled if drawing.state == "approved"]
        verdicts = self.get_verdicts(model, approved)
        marks = [verdicts[each.id].is_correct(each.label or "") for each in approved if each.id in verdicts]
        return Tally(sum(marks), len(labeled), len(approved) - len(marks))

    def get_verdicts(self, model: Model, drawings: list[Drawing]) -> dict[int, Verdict]:
        """Return verdicts by drawing id. If more than MAX_INLINE_COUNT are missing, later calls will have them."""
        with self._lock:
            if model not in self._caches:
                self._caches[model] = _VerdictCache(load_verdicts(self._database, model))
            cache = self._caches[model]
            drawing_ids = [
                each.id for each in drawings if each.id not in cache.verdicts and each.collection == DIGIT_COLLECTION
            ]
            if len(drawing_ids) <= MAX_INLINE_COUNT:
                self._add_verdicts(model, self._compute_verdicts(model, drawing_ids) if drawing_ids else {})
            elif not self._is_closed and (cache.job is None or cache.job.done()):
                cache.job = self._executor.submit(self._compute_in_background, model, drawing_ids)
            return cache.verdicts

    def close(self) -> None:
        """Stop the background thread and wait for it."""
        with self._lock:
            self._is_closed = True
        self._executor.shutdown()

    def _compute_in_background(self, model: Model, drawing_ids: list[int]) -> None:
        for batch in batched(drawing_ids, BATCH_SIZE, strict=False):
            if self._is_closed:
                return
            verdicts = self._compute_verdicts(model, list(batch))
            with self._lock:
                self._add_verdicts(model, verdicts)
                self.revision += 1

    def _compute_verdicts(self, model: Model, drawing_ids: list[int]) -> dict[int, Verdict]:
        pixels = self._drawings.load_pixels(drawing_ids)
        verdicts = compute_verdicts(model, to_images(pixels.values())) if pixels else []
        return dict(zip(pixels, verdicts, strict=True))

    def _add_verdicts(self, model: Model, verdicts: dict[int, Verdict]) -> None:
        cache = self._caches[model]
        cache.verdicts |= verdicts
        cache.unsaved |= verdicts
        if len(cache.unsaved) >= BATCH_SIZE:
            # On a full disk the score is still shown, and is computed again after a restart.
            with suppress(StorageError):
                save_verdicts(self._database, model, cache.unsaved)
            cache.unsaved.clear()
