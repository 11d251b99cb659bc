"""Format a model's scores as text. The command line prints them in English."""

from collections.abc import Mapping, Sequence

from webapp.translations import _
from webapp.translations.numbers import format_percentage

# For each key of an evaluation's summary: its label for a model of digits, and for any other.
_SUMMARY_LABELS = {
    "digits": ("Digits", "Examples"),
    "accuracy": ("  likeliest digit correct", "  likeliest class correct"),
    "declined": ("  declined", "  declined"),
    "right_when_named": ("  right when it names one", "  right when it names one"),
    "empty": ("  empty, counted as wrong", "  empty, counted as wrong"),
    "non_digits": ("Drawings that are no digit", "Examples of other things"),
    "non_digits_declined": ("  given no digit", "  given no class"),
}
MAX_MATRIX_CLASSES = 20


def format_training_scores(scores: Mapping[str, float]) -> str:
    text = f"Trained in {scores['train_seconds']:.2f} s."
    if "test_accuracy" in scores:
        text += f" MNIST test digits: {scores['test_accuracy']:.2%}"
    if "held_out_accuracy" in scores:
        text += f"\nExamples left out of training: {scores['held_out_accuracy']:.2%}"
    if explanation := explain_chance_score(scores):
        text += f"\n{explanation}"
    return text


def explain_chance_score(scores: Mapping[str, float]) -> str:
    """Return the likely causes of a held-out score that is near chance, or "" for any other score."""
    if "chance_accuracy" not in scores:
        return ""
    return _(
        "Guessing would score %(chance)s. The network sees line drawings, not colour: classes that differ only in "
        "colour look the same to it. If their shapes differ, add examples or change the settings."
    ) % {"chance": format_percentage(scores["chance_accuracy"])}


def format_evaluation(
    summary: Mapping[str, float | None], confusion_matrix: list[list[int]], classes: Sequence[str], reads_digits: bool
) -> str:
    lines = [
        f"{_SUMMARY_LABELS[key][not reads_digits]:<28}{value:>9{'.2%' if isinstance(value, float) else ','}}"
        for key, value in summary.items()
        if isinstance(value, float) or value
    ]
    if summary["digits"] and len(classes) <= MAX_MATRIX_CLASSES:
        table = [["read as", *classes]]
        table += [
            [f"label {name}", *(str(count or ".") for count in row)]
            for name, row in zip(classes, confusion_matrix, strict=True)
        ]
        label_width, *widths = (max(6, *map(len, column)) for column in zip(*table, strict=True))
        lines.append("")
        lines += [
            " ".join([name.ljust(label_width), *map(str.rjust, row, widths, strict=True)]) for name, *row in table
        ]
    return "\n".join(lines)
