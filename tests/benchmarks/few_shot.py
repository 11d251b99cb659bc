"""Learning new classes from ten drawings each. --sketches names a Quick, Draw! file of things that were not learned."""

from statistics import median

import numpy as np

from tests.benchmarks.measurement import measure_seconds, print_result
from tests.training.sketch_datasets import draw_random_scribbles
from webapp.datasets.dataset import Dataset
from webapp.datasets.files.reading import read_dataset
from webapp.datasets.sketches import SKETCHES_PATH
from webapp.models.evaluation import Evaluation
from webapp.models.prediction import compute_verdicts
from webapp.training.loop import train_model
from webapp.training.options import build_config

TRIAL_COUNT = 500
NOVELTY_TRIAL_COUNT = 25
PRESETS = ("head-start", "from-nothing")


def sample_classes(sketches, classes, rng):
    """Some of the classes, as a shuffled array of rows for each."""
    labels = rng.choice(len(sketches.classes), classes, replace=False)
    return [rng.permutation(np.flatnonzero(sketches.labels == label)) for label in labels]


def build_dataset(sketches, groups):
    labels = np.repeat(np.arange(len(groups)), [len(rows) for rows in groups])
    names = tuple(sketches.classes[sketches.labels[rows[0]]] for rows in groups)
    return Dataset(sketches.images[np.concatenate(groups)], labels, names)


def measure_accuracy(sketches, preset, trial_count):
    rng, times, accuracies, is_correct, is_accepted = np.random.default_rng(0), [], [], [], []
    for _ in range(trial_count):
        groups = sample_classes(sketches, 5, rng)
        train_set, test_set = (
            build_dataset(sketches, [rows[part] for rows in groups]) for part in (slice(10), slice(10, None))
        )
        model = train_model(build_config({"preset": preset}, train_set), train_set)
        evaluation = Evaluation(model, test_set)
        times.append(model.scores["train_seconds"])
        accuracies.append(evaluation.accuracy)
        is_correct.extend(evaluation.predicted_labels == test_set.labels)
        is_accepted.extend(~evaluation.declined_mask)
    label = f"{preset}, five classes of ten drawings"
    print_result(
        f"{label}: accuracy",
        f"{np.mean(accuracies):.1%} ± {np.std(accuracies) / trial_count**0.5:.1%} over {trial_count} sets",
    )
    print_result(
        f"{label}: named, right if so", f"{np.mean(is_accepted):.1%}, {np.array(is_correct)[is_accepted].mean():.1%}"
    )
    print_result(f"{label}: both runs", f"{median(times):.2f} s, at most {max(times):.2f} s")


def measure_novelty(sketches, preset, drawing_count):
    """The threshold was chosen on the first half of the classes, so this samples only the second half."""
    class_count = len(sketches.classes) // 2
    sketches = sketches[sketches.labels >= len(sketches.classes) - class_count]
    rng = np.random.default_rng(0)
    verdicts = {"true drawings": [], "other sketches": [], "random scribbles": []}
    for seed in range(NOVELTY_TRIAL_COUNT):
        labels = rng.choice(np.unique(sketches.labels), rng.integers(2, 7), replace=False)
        groups = [rng.permutation(np.flatnonzero(sketches.labels == label)) for label in labels]
        train_set = build_dataset(sketches, [rows[:drawing_count] for rows in groups])
        model = train_model(build_config({"preset": preset}, train_set), train_set)
        other_images = rng.permutation(sketches.images[~np.isin(sketches.labels, labels)])[:50]
        verdicts["true drawings"] += compute_verdicts(
            model, build_dataset(sketches, [rows[10:] for rows in groups]).images
        )
        verdicts["other sketches"] += compute_verdicts(model, other_images)
        verdicts["random scribbles"] += compute_verdicts(model, draw_random_scribbles(50, seed))
    for kind, results in verdicts.items():
        distant = np.mean([verdict.reason == "distant" for verdict in results])
        declined = np.mean([verdict.is_declined for verdict in results])
        figures = f"beyond the threshold {distant:.1%}, declined in all {declined:.1%}"
        print_result(f"{preset}, {drawing_count} drawings a class: {kind} ({len(results):,})", figures)


def measure_full_room(sketches, preset, rounds):
    room = build_dataset(
        sketches, [np.resize(rows, 30 * rounds) for rows in sample_classes(sketches, 6, np.random.default_rng(0))]
    )
    room = Dataset(room.images, room.labels, room.classes, writers=np.arange(len(room)) % 30)
    elapsed_seconds = measure_seconds(lambda: train_model(build_config({"preset": preset}, room), room))
    print_result(f"{preset}, thirty people, six classes, {len(room):,} drawings", f"{elapsed_seconds:.2f} s")


def run(options):
    path = getattr(options, "sketches", None)
    if not path:
        print_result("Accuracy", "skipped: it needs --sketches")
    sketches = read_dataset(path or SKETCHES_PATH)
    for preset in PRESETS:
        if path:
            measure_accuracy(sketches, preset, TRIAL_COUNT)
            for drawing_count in 3, 10:
                measure_novelty(sketches, preset, drawing_count)
        for rounds in 1, 3, 10:
            measure_full_room(sketches, preset, rounds)
