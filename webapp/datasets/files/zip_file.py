"""List the members of zip archives as InputFiles. Nothing is extracted to disk, so member names are harmless."""

import io
import re
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import IO

from webapp.datasets.files.input_file import (
    DAMAGED_FILE_MESSAGE,
    TOO_MANY_BYTES_MESSAGE,
    InputFile,
    check_limits,
    is_system_file,
)
from webapp.errors import IN_FILE_MESSAGE, InputError, add_error_context
from webapp.translations import N_

# A zip inside a zip or a directory is held in memory, because zipfile needs random access.
MAX_NESTED_BYTES = 500_000_000
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
# Excel, OpenDocument and Numbers files are zips with one of these members.
_SPREADSHEET_MEMBERS = {"xl/workbook.xml", "content.xml", "Index/Document.iwa"}

SPREADSHEET_MESSAGE = N_("This is a spreadsheet or another office document (%(suffix)s). Save it as CSV (UTF-8).")
UNSUPPORTED_ZIP_MESSAGE = N_("The zip has a password or an unusual compression. Unpack it, and zip it again plainly.")


def list_members(archive: zipfile.ZipFile) -> list[InputFile]:
    """Return the files of `archive` in their stored order, without system files."""
    # Windows may write backslashes.
    names = {member: member.filename.replace("\\", "/") for member in archive.infolist()}
    return [
        InputFile(PurePosixPath(name), partial(_open_member, archive, member), member.file_size)
        for member, name in names.items()
        if not name.endswith("/") and not is_system_file(PurePosixPath(name))
    ]


def list_dataset_members(stream: IO[bytes], suffix: str) -> list[InputFile]:
    """Return the files of the zip in `stream`, sorted by path. They can be read while `stream` is open."""
    try:
        archive = _open_zip(stream)
    except zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError:
        raise InputError(DAMAGED_FILE_MESSAGE) from None
    if _SPREADSHEET_MEMBERS & set(archive.namelist()):
        raise InputError(SPREADSHEET_MESSAGE, suffix=suffix)
    files = list_members(archive)
    check_limits(len(files), sum(file.size for file in files))
    return sorted(files, key=lambda file: file.path)


def expand_archives(archives: list[InputFile]) -> list[InputFile]:
    """List the members of each archive as if it were a directory: ring-samples.zip holds ring/0.jpg."""
    files = []
    remaining_bytes = MAX_NESTED_BYTES
    for archive in archives:
        with add_error_context(IN_FILE_MESSAGE, name=str(archive.path)):
            data = archive.read(remaining_bytes + 1)
            remaining_bytes -= len(data)
            if remaining_bytes < 0:
                raise InputError(TOO_MANY_BYTES_MESSAGE, gigabytes=MAX_NESTED_BYTES / 1e9)
            members = list_dataset_members(io.BytesIO(data), archive.path.suffix)
        # Teachable Machine adds "-samples" to the class's name, and a browser adds " (1)" to a second download.
        directory = archive.path.parent / re.sub(r"(?<=.)-samples( ?\(\d+\))?$", "", archive.path.stem)
        for member in members:
            # Zipping a directory repeats its name inside the archive.
            files.append(replace(member, path=directory / str(member.path).removeprefix(f"{archive.path.stem}/")))
        check_limits(len(files), sum(file.size for file in files))
    return files


def _open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    """macOS and Linux write names as UTF-8 without setting the flag that says so. The default is code page 437."""
    try:
        return zipfile.ZipFile(stream, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(stream)


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile decompresses the other methods without a bound on memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(UNSUPPORTED_ZIP_MESSAGE)
    try:
        return archive.open(member)
    except RuntimeError:
        raise InputError(UNSUPPORTED_ZIP_MESSAGE) from None
    except ValueError, OSError:
        raise InputError(DAMAGED_FILE_MESSAGE) from None
