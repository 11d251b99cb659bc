"""Accumulate the examples of one or more files, and build a Dataset from them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from webapp.datasets.class_names import parse_number, to_class_key, validate_class_name
from webapp.datasets.dataset import DIGITS, MAX_CLASSES, Dataset
from webapp.datasets.files.input_file import SUPPORTED_FORMATS
from webapp.errors import InputError, Message, Notice, quote_text
from webapp.network.layers import Array
from webapp.preprocessing.normalization import PIXEL_COUNT
from webapp.translations import N_, Nn_

MAX_EXAMPLES = 1_000_000
# `classes == DIGITS` means that the images are digits, so ten other classes named 0 to 9 take the keyboard's order.
NUMBERED_CLASSES = (*DIGITS[1:], DIGITS[0])
# A room's export names the group and the guest, which identifies a writer across files.
_GLOBAL_WRITER_ID = re.compile(r"[0-9a-f]{12}-[0-9]+")
TOO_MANY_EXAMPLES_MESSAGE = N_("It has more than %(most)s examples. Split it.")
NO_EXAMPLES_MESSAGE = N_("There are no examples in it. %(formats)s")
SKIPPED_UNLABELED_MESSAGE = Nn_(
    "%(count)s example has no label and was skipped.", "%(count)s examples have no label and were skipped."
)
INVALID_IMAGE_SIZE_MESSAGE = N_("The images have %(width)s×%(height)s pixels, but Glassnet needs 28×28.")
COUNT_MISMATCH_MESSAGE = N_("The numbers of images (%(images)s) and labels (%(labels)s) differ.")
INVALID_LABEL_MESSAGE = N_("The label must be text or a number.")


class Table(NamedTuple):
    """The `rows` that came from one file of 28×28 images, whose conventions may differ from MNIST's."""

    file_name: str
    rows: slice


class DatasetBuilder:
    def __init__(self, on_progress: Callable[[int], object] = lambda count: None) -> None:
        """`on_progress` is called with the number of examples that were just added."""
        self.notes: list[Notice] = []
        # The number of skipped lines or files, by the message that reports them.
        self.skipped_counts: Counter[Message] = Counter()
        self.tables: list[Table] = []
        self.covered_rows: list[int] = []
        self._file_index = 0
        self._on_progress = on_progress
        self._pixels = bytearray()
        self.labels: list[str] = []
        self._writers: list[tuple[int | None, str] | None] = []
        self._class_by_label: dict[str, str] = {}
        self._class_by_key: dict[str, str] = {}

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def images(self) -> Array:
        """A writable view of shape (example_count, 784). No example can be added while it exists."""
        return np.frombuffer(self._pixels, np.uint8).reshape(-1, PIXEL_COUNT)

    def begin_file(self) -> None:
        """Start a new namespace of writers: the same name in two files is two writers."""
        self._file_index += 1

    def resolve_class_name(self, label: str) -> str:
        """Validate `label`, and return the first spelling that was seen of its class."""
        if label not in self._class_by_label:
            name = validate_class_name(label)
            self._class_by_label[label] = self._class_by_key.setdefault(to_class_key(name), name)
            if len(self._class_by_key) > MAX_CLASSES:
                raise InputError(
                    N_("There are more than %(most)s different labels. Check that they really are labels."),
                    most=MAX_CLASSES,
                )
        return self._class_by_label[label]

    def add_examples(self, images: Array, labels: Sequence[str], writers: Sequence[str | None] | None = None) -> None:
        if len(self) + len(labels) > MAX_EXAMPLES:
            raise InputError(TOO_MANY_EXAMPLES_MESSAGE, most=MAX_EXAMPLES)
        self.labels += map(self.resolve_class_name, labels)
        self._writers += map(self._identify_writer, writers) if writers else [None] * len(labels)
        self._pixels += images.astype(np.uint8, copy=False).tobytes()
        self._on_progress(len(labels))

    def build(self, numbers_are_digits: bool) -> Dataset:
        skipped = [Notice(message, count=count) for message, count in self.skipped_counts.items() if count]
        if not self.labels:
            if skipped:
                raise InputError(N_("Nothing in it can be used. %(notes)s"), notes=skipped)
            raise InputError(NO_EXAMPLES_MESSAGE, formats=SUPPORTED_FORMATS)
        classes, index_by_label = self._assign_classes(numbers_are_digits)
        labels = np.array([index_by_label[label] for label in self.labels], np.min_scalar_type(len(classes)))
        covered = np.isin(np.arange(len(self)), self.covered_rows) if self.covered_rows else None
        return Dataset(self.images, labels, classes, self._encode_writers(), (*self.notes, *skipped), covered=covered)

    def _assign_classes(self, numbers_are_digits: bool) -> tuple[tuple[str, ...], dict[str, int]]:
        """Return the classes, and the index of the class of each label."""
        names = sorted(
            set(self.labels), key=lambda name: (name.zfill(9) if name.isdecimal() else name.casefold(), name)
        )
        number_by_name = {name: number for name in names if (number := parse_number(name)) is not None}
        spelling_counts = Counter(number_by_name.values())
        if ambiguous_labels := [
            quote_text(name) for name, number in number_by_name.items() if spelling_counts[number] > 1
        ]:
            message = N_("The labels %(labels)s spell a number in different ways, and were kept as separate classes.")
            self.notes.append(Notice(message, labels=ambiguous_labels))
        elif numbers_are_digits and len(number_by_name) == len(names) and max(spelling_counts) < len(DIGITS):
            self.notes += _describe_digits(number_by_name)
            return DIGITS, number_by_name
        classes = NUMBERED_CLASSES if tuple(names) == DIGITS else tuple(names)
        return classes, {name: index for index, name in enumerate(classes)}

    def _identify_writer(self, name: str | None) -> tuple[int | None, str] | None:
        if not name:
            return None
        return None if _GLOBAL_WRITER_ID.fullmatch(name) else self._file_index, name

    def _encode_writers(self) -> Array | None:
        """Return an integer ID for each example's writer. An example without a writer gets an ID of its own."""
        if not any(self._writers):
            return None
        ids: dict[object, int] = {}
        return np.array([ids.setdefault(writer or row, len(ids)) for row, writer in enumerate(self._writers)])


def _describe_digits(digit_by_name: dict[str, int]) -> list[Notice]:
    notes = []
    if respelled := {name: digit for name, digit in digit_by_name.items() if name != str(digit)}:
        message = N_("These labels were read as digits: %(labels)s.")
        notes.append(Notice(message, labels=[f"{quote_text(name)} → {digit}" for name, digit in respelled.items()]))
    if len(digit_by_name) < len(DIGITS):
        message = N_("The examples are digits, but only these: %(digits)s.")
        notes.append(Notice(message, digits=sorted(digit_by_name.values())))
    return notes
