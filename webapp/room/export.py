"""Export the room's drawings. `filters` are those of `DrawingStore.find`."""

import json
from collections.abc import Iterator
from sqlite3 import Row

from webapp.datasets.class_names import to_class_key
from webapp.datasets.dataset import DIGITS, Dataset
from webapp.room.drawings import FOOLING_COLLECTION, DrawingStore


def format_jsonl_lines(drawings: DrawingStore, group_id: str, **filters: object) -> Iterator[str]:
    """Yield JSON Lines in batches. A drawing that must not be trained on has a "state", so that readers skip it."""
    for rows in drawings.iterate_batches(**filters):
        records = (_to_record(row, group_id) for row in rows)
        yield "".join(json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n" for record in records)


def build_labeled_dataset(drawings: DrawingStore, **filters: object) -> Dataset:
    labels = set(drawings.count_labels(state="approved", **filters))
    classes = (
        DIGITS if labels <= set(DIGITS) else list({to_class_key(label): label for label in sorted(labels)}.values())
    )
    return drawings.build_dataset(classes, classes, **filters)[0]


def _to_record(row: Row, group_id: str) -> dict[str, object]:
    state = "fooling" if (row["state"], row["collection"]) == ("approved", FOOLING_COLLECTION) else row["state"]
    return {
        "label": row["label"],
        # Unique to the group, so that concatenated exports have distinct writers.
        "writer": f"{group_id}-{row['guest']}",
        "asked": row["asked"],
        "round": row["activity"],
        **({} if state == "approved" else {"state": state}),
        **({"covered": True} if state == "approved" and not row["revealed"] else {}),
        "strokes": json.loads(row["strokes"]),
    }
