"""The visibility rule for everything that is derived from a group's drawings: examples, weights and models.

A derived item is shown only while all of its drawings are, and a wipe deletes it unless it was saved by name.

- A drawing is identified by a digest of its pixels, so it is also recognized in an uploaded export.
- A model's metadata lists the digests of its training drawings.
- The statuses of withheld drawings are archived in a setting that survives a wipe, as saved models and exports do.
"""

import hashlib
import json
import threading
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from webapp.errors import StorageError
from webapp.models.model import Model
from webapp.network.layers import Array
from webapp.room.database import Database
from webapp.room.drawings import Drawing, DrawingStore, to_images
from webapp.training.live.run import Run
from webapp.training.live.run_store import RunStore

# "covered" is approved but not yet revealed; "hidden" is not approved. Both are withheld.
type Status = Literal["hidden", "covered", "shown"]
STATUS_RANKS: dict[Status, int] = {"hidden": 0, "covered": 1, "shown": 2}
ARCHIVE_SETTING = "withheld_digests"


@dataclass(frozen=True)
class WithheldCount:
    """The number of a model's training drawings with each withheld status. Falsy if both are 0."""

    covered: int = 0
    hidden: int = 0

    def __bool__(self) -> bool:
        return bool(self.covered or self.hidden)


def compute_digests(images: Array) -> list[str]:
    """Return a hexadecimal digest of each row of `images`, which has shape (count, 784)."""
    return [hashlib.blake2b(image.tobytes(), digest_size=8).hexdigest() for image in images.astype(np.uint8)]


def may_contain_drawings(model: Model) -> bool:
    """Return False if the metadata of `model` proves that it was trained on no room's drawings."""
    return model.metadata.get("data") == "own" and model.metadata.get("drawings") != []


def get_status(drawing: Drawing) -> Status:
    if drawing.state != "approved":
        return "hidden"
    return "shown" if drawing.revealed else "covered"


class Visibility:
    def __init__(self, database: Database, drawings: DrawingStore, runs: RunStore) -> None:
        self._database = database
        self._drawings = drawings
        self._runs = runs
        # Guards the archive and the cached values below.
        self._lock = threading.RLock()
        self._digest_by_id: dict[int, str] = {}
        self._statuses: dict[str, Status] = {}
        self._change_count: int | None = None

    def get_statuses(self) -> dict[str, Status]:
        """Return the status of every known drawing by digest. The result is cached until the database changes."""
        with self._lock:
            change_count = self._database.change_count
            if change_count != self._change_count:
                pairs = [(digest, get_status(drawing)) for drawing, digest in self._list_drawings()]
                # The room overrides the archive. Among drawings with identical pixels, the most visible one decides.
                self._statuses = self._read_archive() | dict(sorted(pairs, key=lambda pair: STATUS_RANKS[pair[1]]))
                self._change_count = change_count
            return self._statuses

    def count_withheld(self, model: Model) -> WithheldCount:
        """While the result is truthy, no page shows images of the weights of `model`, and guests cannot use it."""
        if not may_contain_drawings(model):
            return WithheldCount()
        digests = self._find_training_digests(model)
        if self._is_orphaned(model.metadata.get("group")):
            return WithheldCount(hidden=len(digests) or 1)
        counts = Counter(map(self.get_statuses().get, digests))
        return WithheldCount(counts["covered"], counts["hidden"])

    def get_visible_mask(self, run: Run, images: Array) -> Array:
        """Return True for each of `images`, which are examples of `run`, that a page may show."""
        statuses = self.get_statuses()
        mask = np.array([statuses.get(digest, "shown") == "shown" for digest in compute_digests(images)], bool)
        return mask & (not self._is_orphaned(run.group_id))

    def trace_origin(self, digests: Iterable[str], initial_model: Model | None = None) -> tuple[str | None, list[str]]:
        """Return the metadata `group` and `drawings` for fine-tuning `initial_model` on the examples with `digests`."""
        with self._lock:
            known = self.get_statuses().keys() & digests
            group_id = None if known.isdisjoint(self._digest_by_id.values()) else self._database.get_group_id()
        if initial_model and may_contain_drawings(initial_model):
            known |= self._find_training_digests(initial_model)
        return group_id, sorted(known)

    def cover(self, digests: Iterable[str]) -> None:
        """Withhold drawings that an uploaded export marks as covered. The room's own status takes precedence."""
        covered: dict[str, Status] = dict.fromkeys(digests, "covered")
        with self._lock:
            self._write_archive(covered | self._read_archive())

    def reveal(self, model: Model) -> None:
        """Reveal the covered training drawings of `model`. Hidden ones stay hidden."""
        with self._lock:
            digests = self._find_training_digests(model)
            self._drawings.reveal(drawing.id for drawing, digest in self._list_drawings() if digest in digests)
            archive = self._read_archive().items()
            self._write_archive({key: status for key, status in archive if status == "hidden" or key not in digests})

    def erase_database(self) -> None:
        """Archive the statuses of withheld drawings and erase the database, even if archiving fails."""
        with self._lock:
            withheld: dict[str, Status] = {}
            with suppress(StorageError):
                withheld = {digest: status for digest, status in self.get_statuses().items() if status != "shown"}
                self._write_archive(withheld)
            self._digest_by_id.clear()
            self._change_count = None
            self._database.erase()
            if withheld:
                # On a full disk, the archive fits only after the erasure.
                with suppress(StorageError):
                    self._write_archive(withheld)

    def _is_orphaned(self, group_id: object) -> bool:
        """Return whether the group ended without a wipe, as when its file was damaged, so its statuses are unknown."""
        is_other_group = group_id not in (None, self._database.get_group_id())
        return is_other_group and any(run.group_id == group_id for run in self._runs.all)

    def _find_training_digests(self, model: Model) -> set[str]:
        if isinstance(digests := model.metadata.get("drawings"), list):
            return set(map(str, digests))
        # `glassnet train` and version 2.0.0 record no digests, so any drawing of the model's classes may be in it.
        group_id = model.metadata.get("group")
        if group_id != self._database.get_group_id() and (group_id or model.reads_digits):
            return set()
        labels = self._drawings.match_labels(model.classes)
        return {digest for drawing, digest in self._list_drawings() if drawing.label in labels}

    def _list_drawings(self) -> list[tuple[Drawing, str]]:
        """Return every drawing in the room with its digest."""
        with self._lock:
            drawings = self._drawings.find()
            pixels = self._drawings.load_pixels([each.id for each in drawings if each.id not in self._digest_by_id])
            self._digest_by_id.update(zip(pixels, compute_digests(to_images(pixels.values())), strict=True))
            return [(drawing, self._digest_by_id[drawing.id]) for drawing in drawings]

    def _read_archive(self) -> dict[str, Status]:
        return json.loads(self._database.get_setting(ARCHIVE_SETTING) or "{}")

    def _write_archive(self, statuses: dict[str, Status]) -> None:
        if statuses != self._read_archive():
            self._database.set_setting(ARCHIVE_SETTING, json.dumps(statuses))
