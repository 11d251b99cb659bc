"""A persistent cache of verdicts, so that a restart does not run each model on every drawing again."""

import hashlib
from collections.abc import Mapping

from webapp.models import model_file
from webapp.models.model import Model
from webapp.models.model_cache import cache_per_model
from webapp.models.prediction import Verdict
from webapp.room.database import Database

# Increment this when `classify_outputs` changes its verdict for any input. It invalidates the stored verdicts.
VERDICT_RULES_VERSION = 1


def load_verdicts(database: Database, model: Model) -> dict[int, Verdict]:
    """Return the stored verdicts of `model` by drawing id."""
    names = ("drawing", "status", "label", "runner_up", "reason")
    drawing_ids, *columns = database.fetch_columns(names, "verdicts WHERE model = ?", _compute_cache_key(model))
    return dict(zip(drawing_ids, map(Verdict, *columns, strict=True), strict=True))


def save_verdicts(database: Database, model: Model, verdicts: Mapping[int, Verdict]) -> None:
    """Store `verdicts`, which are keyed by drawing id. Drawings that a wipe has deleted meanwhile are skipped."""
    rows = [(_compute_cache_key(model), *verdict, drawing_id) for drawing_id, verdict in verdicts.items()]
    with database.begin_transaction() as writer:
        writer.executemany("REPLACE INTO verdicts SELECT ?, id, ?, ?, ?, ? FROM drawings WHERE id = ?", rows)


@cache_per_model
def _compute_cache_key(model: Model) -> str:
    """The key depends on the content of `model`, because its name can be changed or reused."""
    return f"{VERDICT_RULES_VERSION}-{hashlib.blake2b(model_file.to_bytes(model), digest_size=12).hexdigest()}"
