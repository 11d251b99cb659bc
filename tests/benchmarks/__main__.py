"""python -m tests.benchmarks [PART...]: run it on a machine that is doing nothing else."""

import argparse
import importlib
from pathlib import Path

PARTS = (
    "accuracy",
    "photos",
    "pairs",
    "few_shot",
    "interfaces",
    "pages",
    "learn",
    "baseline",
    "training",
    "limits",
    "room",
    "voting",
    "lessons",
    "kiosk",
    "load",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--handwriting", type=Path, help="a folder with strokes/*.jsonl and pictures/KIND/LABEL/FILE")
    parser.add_argument(
        "--sketches", type=Path, help="a Quick, Draw! .ndjson of things that head-start has not learned"
    )
    parser.add_argument("--minutes", type=float, default=10, help="how long the load lasts")
    options = parser.parse_args()
    for part in options.parts or PARTS:
        print(f"\n== {part}", flush=True)
        importlib.import_module(f"tests.benchmarks.{part}").run(options)
