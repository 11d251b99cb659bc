"""Pictures labeled by their directory, LABEL/FILE, or as in a Teachable Machine project, LABEL-!-FILE."""

from collections import Counter, defaultdict

import numpy as np

from webapp.datasets.files.class_colors import PICTURES_PER_CLASS, are_colors_distinct, measure_colors
from webapp.datasets.files.dataset_builder import SKIPPED_UNLABELED_MESSAGE, DatasetBuilder
from webapp.datasets.files.input_file import InputFile
from webapp.errors import IN_FILE_MESSAGE, InputError, Notice, add_error_context
from webapp.network.layers import Array
from webapp.preprocessing.photos.image_file import MAX_BYTES
from webapp.preprocessing.pipeline import preprocess_picture
from webapp.translations import N_, Nn_

SUFFIXES = {".png", ".jpg", ".jpeg", ".jfif", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".avif"}
LABEL_SEPARATOR = "-!-"
UNLABELED_PICTURES_MESSAGE = N_(
    "Pictures need labels. Put them in one folder for each label, such as cat/1.png, "
    "or choose one zip for each label, all at once."
)


def is_picture(file: InputFile) -> bool:
    return file.path.suffix.lower() in SUFFIXES


def is_project_picture(file: InputFile) -> bool:
    return LABEL_SEPARATOR in file.path.name


def read_pictures(pictures: list[InputFile], builder: DatasetBuilder) -> None:
    is_project = all(map(is_project_picture, pictures))
    labeled = _label_by_name(pictures) if is_project else _label_by_directory(pictures)
    builder.skipped_counts[SKIPPED_UNLABELED_MESSAGE] += len(pictures) - len(labeled)
    colors_by_label: defaultdict[str, list[Array]] = defaultdict(list)
    blank_count = 0
    for picture, label in labeled:
        with add_error_context(IN_FILE_MESSAGE, name=str(picture.path)):
            data = picture.read(MAX_BYTES + 1)
            image = preprocess_picture(data)
            builder.add_examples(image, [label])
            blank_count += not image.any()
            if len(colors_by_label[label]) < PICTURES_PER_CLASS:
                colors_by_label[label].append(measure_colors(data))
    if blank_count:
        message = Nn_(
            "No lines were found in %(count)s picture, so the network sees it as blank.",
            "No lines were found in %(count)s pictures, so the network sees them as blank.",
        )
        builder.notes.append(Notice(message, count=blank_count))
    if are_colors_distinct(map(np.array, colors_by_label.values())):
        builder.notes.append(
            Notice(
                N_(
                    "The classes differ in colour, but the network sees line drawings, not colour. "
                    "It can tell them apart only if their shapes differ too."
                )
            )
        )


def _label_by_name(pictures: list[InputFile]) -> list[tuple[InputFile, str]]:
    """A slash in a class's name becomes a directory of the project, so the label starts below the project's root."""
    root = min((picture.path.parent for picture in pictures), key=lambda directory: len(directory.parts))
    names = [str(picture.path).removeprefix(f"{root}/") for picture in pictures]
    return [(picture, name.rpartition(LABEL_SEPARATOR)[0]) for picture, name in zip(pictures, names, strict=True)]


def _label_by_directory(pictures: list[InputFile]) -> list[tuple[InputFile, str]]:
    root_counts = Counter(picture.path.parent.parent for picture in pictures if picture.path.parent.name)
    if not root_counts:
        raise InputError(UNLABELED_PICTURES_MESSAGE)
    # The parent of the label directories, which may itself be nested.
    root = max(root_counts, key=root_counts.__getitem__)
    outer_directories = {root, *root.parents}
    labeled = [picture for picture in pictures if picture.path.parent not in outer_directories]
    if outlier := next((picture for picture in labeled if picture.path.parent.parent != root), None):
        typical = next(picture for picture in labeled if picture.path.parent.parent == root)
        raise InputError(
            N_(
                "It is not clear which folders are the labels of %(one)s and %(other)s. "
                "Put one folder for each label side by side, with the pictures directly inside."
            ),
            one=str(typical.path),
            other=str(outlier.path),
        )
    return [(picture, picture.path.parent.name) for picture in labeled]
