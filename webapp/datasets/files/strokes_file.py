"""JSON Lines with one drawing on each line: Glassnet's {"label", "strokes"}, or Quick, Draw!'s {"word", "drawing"}."""

from typing import Any

from webapp.datasets.files.dataset_builder import INVALID_LABEL_MESSAGE, SKIPPED_UNLABELED_MESSAGE, DatasetBuilder
from webapp.datasets.files.input_file import AT_LINE_MESSAGE, SUPPORTED_FORMATS, InputFile
from webapp.errors import InputError, add_error_context
from webapp.preprocessing.pipeline import preprocess_strokes
from webapp.preprocessing.rasterize import Strokes
from webapp.preprocessing.strokes import parse_json, parse_strokes
from webapp.translations import N_, Nn_

MAX_LINE_LENGTH = 2_000_000
SKIPPED_EMPTY_MESSAGE = Nn_(
    "%(count)s drawing has no strokes and was skipped.", "%(count)s drawings have no strokes and were skipped."
)
INVALID_RECORD_MESSAGE = N_(
    'Each line must be one JSON object, with "label" and "strokes" or with "word" and "drawing". %(formats)s'
)


def read_strokes(file: InputFile, builder: DatasetBuilder) -> None:
    for line_number, line in file.read_lines(MAX_LINE_LENGTH):
        # Concatenated files can each contribute a byte order mark.
        if line := line.strip().lstrip("\ufeff"):
            with add_error_context(AT_LINE_MESSAGE, line=line_number):
                _read_drawing(line, builder)


def _read_drawing(line: str, builder: DatasetBuilder) -> None:
    if line.startswith("[") or line == "{":
        raise InputError(INVALID_RECORD_MESSAGE, formats=SUPPORTED_FORMATS)
    match parse_json(line):
        case {"label": label, "strokes": strokes, **rest}:
            pass
        case {"word": label, "drawing": drawing, **rest} | {"label": label, "drawing": drawing, **rest}:
            strokes = _to_points(drawing)
        case _:
            raise InputError(INVALID_RECORD_MESSAGE, formats=SUPPORTED_FORMATS)
    if rest.get("state", "shown") != "shown":
        builder.skipped_counts[
            Nn_(
                "%(count)s drawing was skipped, because it was hidden or not yet approved.",
                "%(count)s drawings were skipped, because they were hidden or not yet approved.",
            )
        ] += 1
    elif label is None or label == "":
        builder.skipped_counts[SKIPPED_UNLABELED_MESSAGE] += 1
    else:
        _add_drawing(_parse_label(label), parse_strokes(strokes), rest, builder)


def _add_drawing(label: str, strokes: Strokes, fields: dict[object, object], builder: DatasetBuilder) -> None:
    if not strokes:
        builder.skipped_counts[SKIPPED_EMPTY_MESSAGE] += 1
        return
    if fields.get("covered") is True:
        builder.covered_rows.append(len(builder))
    writer = None if fields.get("writer") is None else str(fields["writer"])
    builder.add_examples(preprocess_strokes(strokes), [label], [writer])


def _to_points(drawing: Any) -> list[list[list[object]]]:
    """A Quick, Draw! stroke is a list of xs and a list of ys. In the raw files, a list of times follows."""
    try:
        return [[[x, y] for x, y in zip(xs, ys, strict=True)] for xs, ys, *_times in drawing]
    except TypeError, ValueError:
        raise InputError(N_('Each stroke of a "drawing" must be a list of x values and as many y values.')) from None


def _parse_label(label: object) -> str:
    if isinstance(label, list | dict):
        raise InputError(INVALID_LABEL_MESSAGE)
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)
