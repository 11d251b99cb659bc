"""Read labeled examples from a file of any supported format, a directory or a zip."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from webapp.datasets.dataset import Dataset
from webapp.datasets.files import idx_file, npz_file
from webapp.datasets.files.conventions import apply_mnist_conventions
from webapp.datasets.files.csv_file import read_csv
from webapp.datasets.files.dataset_builder import NO_EXAMPLES_MESSAGE, DatasetBuilder, Table
from webapp.datasets.files.input_file import SUPPORTED_FORMATS, InputFile, list_directory_files
from webapp.datasets.files.picture_files import (
    UNLABELED_PICTURES_MESSAGE,
    is_picture,
    is_project_picture,
    read_pictures,
)
from webapp.datasets.files.strokes_file import read_strokes
from webapp.datasets.files.zip_file import SPREADSHEET_MESSAGE, ZIP_SIGNATURES, expand_archives, list_dataset_members
from webapp.datasets.mnist import SplitName
from webapp.errors import IN_FILE_MESSAGE, InputError, Notice, add_error_context
from webapp.translations import N_, Nn_

_STROKES_NAME = re.compile(r"\.(jsonl|ndjson)(\.gz)?$", re.IGNORECASE)
_TABLE_NAME = re.compile(r"(\.csv|\.tsv|ubyte|\.idx\d?)(\.gz)?$", re.IGNORECASE)
_ARCHIVE_NAME = re.compile(r"\.(zip|tm|npz)$", re.IGNORECASE)
_SPLIT_PATTERNS = {"train": "train(ing)?(set)?", "test": "test(ing)?(set)?|t10k", "validation": "val(id(ation)?)?"}
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
# Control characters, or the start of a PDF, XML or HTML file.
_OTHER_FORMAT = re.compile(rb"[\x00-\x08\x0e-\x1f]|^%PDF|^<")
SKIPPED_EMPTY_MESSAGE = Nn_("%(count)s empty file was skipped.", "%(count)s empty files were skipped.")
SKIPPED_OTHER_MESSAGE = Nn_(
    "%(count)s file of another kind was skipped.", "%(count)s files of other kinds were skipped."
)
SKIPPED_GZIP_MESSAGE = Nn_(
    "%(count)s .gz file was skipped, because its unpacked copy was read.",
    "%(count)s .gz files were skipped, because their unpacked copies were read.",
)


def read_dataset(
    path: Path, split: SplitName = "train", on_progress: Callable[[int], object] = lambda count: None
) -> Dataset:
    """Read the examples at `path`. The caller should show the result's `notes` to the user.

    If there is both a training set and a test set, `split` selects one. `on_progress` is called with the number of
    examples that were just read.
    """
    builder = DatasetBuilder(on_progress)
    with add_error_context(IN_FILE_MESSAGE, name=str(path.name or path)):
        if path.is_dir():
            _read_files(list_directory_files(path), split, builder)
        elif (file := InputFile.from_path(path)).read(4) in ZIP_SIGNATURES:
            with path.open("rb") as stream:
                _read_files(list_dataset_members(stream, path.suffix), split, builder)
        else:
            _read_file(file, _list_siblings(path), builder)
        return builder.build(numbers_are_digits=apply_mnist_conventions(builder))


def read_dataset_files(paths: Sequence[Path]) -> Dataset:
    """Read the training examples of `paths` as if they were the files of one directory."""
    if len(paths) == 1:
        return read_dataset(paths[0])
    builder = DatasetBuilder()
    _read_files([InputFile.from_path(path) for path in sorted(paths)], "train", builder)
    return builder.build(numbers_are_digits=apply_mnist_conventions(builder))


def _read_files(files: list[InputFile], split: SplitName, builder: DatasetBuilder) -> None:
    archives = [file for file in files if _ARCHIVE_NAME.search(file.path.name)]
    # An archive beside as many readable files tends to be the download that they were unpacked from.
    if len(archives) > len(_select_format(files)):
        files = [file for file in files if not _ARCHIVE_NAME.search(file.path.name)]
        files += expand_archives(archives)
    builder.skipped_counts[SKIPPED_EMPTY_MESSAGE] += sum(not file.size for file in files)
    files = [file for file in files if file.size]
    selected_files = _select_format(files)
    _report_unused(files, selected_files, builder)
    split_files = _select_split(selected_files, split, builder)
    if is_picture(selected_files[0]):
        read_pictures(split_files, builder)
        return
    # MNIST often comes both gzipped and extracted.
    gzip_paths = {f"{file.path}.gz" for file in split_files}
    for file in split_files:
        with add_error_context(IN_FILE_MESSAGE, name=str(file.path)):
            if str(file.path) in gzip_paths:
                builder.skipped_counts[SKIPPED_GZIP_MESSAGE] += 1
            elif file.read(4) == idx_file.LABELS_MAGIC:
                idx_file.find_partner(file, files)
            else:
                _read_file(file, files, builder)


def _select_format(files: list[InputFile]) -> list[InputFile]:
    """Return the `files` of one format. Those of other formats tend to be duplicates or an index."""
    pictures = [file for file in files if is_picture(file)]
    strokes = [file for file in files if _STROKES_NAME.search(file.path.name)]
    tables = [file for file in files if _TABLE_NAME.search(file.path.name)]
    arrays = [file for file in files if npz_file.ARRAY_NAME.fullmatch(file.path.name)]
    return pictures if len(pictures) > 2 * len(strokes + tables + arrays) else strokes or tables or arrays


def _report_unused(files: list[InputFile], selected_files: list[InputFile], builder: DatasetBuilder) -> None:
    """Add notes on the `files` that are not in `selected_files`. Raise InputError if none is selected."""
    used_paths = {file.path for file in selected_files}
    unused = [file for file in files if file.path not in used_paths]
    if any(map(is_project_picture, selected_files)):
        unused = [file for file in unused if file.path.name != "manifest.json"]
    array_names = [file.path.stem for file in unused if file.path.suffix == ".npy"]
    if array_names and not selected_files:
        raise InputError(
            N_(
                "It holds the arrays %(names)s. Glassnet reads examples from x_train, y_train, x_test and y_test, "
                "as in Keras's mnist.npz."
            ),
            names=array_names[:20],
        )
    if not selected_files:
        raise InputError(NO_EXAMPLES_MESSAGE, formats=SUPPORTED_FORMATS)
    if array_names:
        builder.notes.append(Notice(N_("These arrays were not read: %(names)s."), names=array_names))
    builder.skipped_counts[SKIPPED_OTHER_MESSAGE] += len(unused) - len(array_names)


def _read_file(file: InputFile, siblings: Iterable[InputFile], builder: DatasetBuilder) -> None:
    header = file.read(256)
    start = len(builder)
    builder.begin_file()
    if header.startswith(_XLS_SIGNATURE):
        raise InputError(SPREADSHEET_MESSAGE, suffix=file.path.suffix)
    if is_picture(file):
        raise InputError(UNLABELED_PICTURES_MESSAGE)
    if _STROKES_NAME.search(file.path.name) or re.match(rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"', header):
        read_strokes(file, builder)
        return
    idx_file.check_layout(file)
    if header.startswith(idx_file.IMAGES_MAGIC):
        idx_file.read_idx(file, idx_file.find_partner(file, siblings), builder)
    elif header.startswith(idx_file.LABELS_MAGIC):
        idx_file.read_idx(idx_file.find_partner(file, siblings), file, builder)
    elif npz_file.ARRAY_NAME.fullmatch(file.path.name):
        npz_file.read_arrays(file, siblings, builder)
    elif _OTHER_FORMAT.search(header) and not re.search(r"\.(csv|tsv|txt)", file.path.name.lower()):
        raise InputError(N_("This is not a format that Glassnet reads. %(formats)s"), formats=SUPPORTED_FORMATS)
    else:
        read_csv(file, builder)
    builder.tables.append(Table(file.path.name, slice(start, len(builder))))


def _list_siblings(path: Path) -> Iterator[InputFile]:
    """A generator, so that the directory is listed only for a format that needs a second file."""
    yield from (InputFile.from_path(other) for other in sorted(path.parent.iterdir()) if other.is_file())


def _select_split(files: list[InputFile], split: SplitName, builder: DatasetBuilder) -> list[InputFile]:
    """If `files` hold both splits, return only those of `split`, so that test data cannot leak into training."""
    splits = [_infer_split(file) for file in files]
    if None in splits or not {"train", "test"} <= set(splits):
        return files
    builder.notes.append(
        Notice(
            N_("There is a training set and a test set. Only the training set was read.")
            if split == "train"
            else N_("There is a training set and a test set. Only the test set was read.")
        )
    )
    return [file for file, file_split in zip(files, splits, strict=True) if file_split == split]


def _infer_split(file: InputFile) -> str | None:
    # A picture's own directory is its label, which may be "train".
    path = file.path.parent.parent if is_picture(file) else file.path
    for word in reversed(re.findall("t10k|[a-z]+", str(path).lower())):
        for split, pattern in _SPLIT_PATTERNS.items():
            if re.fullmatch(pattern, word):
                return split
    return None
