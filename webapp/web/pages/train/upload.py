"""Receive and look up the dataset that the presenter last uploaded on the Train page."""

__lazy_modules__ = ["webapp.datasets.files.reading"]

import re
import secrets
import tempfile
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
from flask import request

from webapp.datasets.files.reading import read_dataset_files
from webapp.errors import InputError, Notice, StorageError
from webapp.models.store import FORBIDDEN_CHARACTERS
from webapp.room.visibility import compute_digests
from webapp.training.live.run import Upload
from webapp.training.options import build_config
from webapp.translations import N_, Nn_
from webapp.web.access.guards import MAX_REQUEST_BYTES, get_uploaded_file
from webapp.web.app_state import get_app_state

# Rounded down, to allow for the multipart encoding.
MAX_UPLOAD_BYTES = MAX_REQUEST_BYTES // 10**6 * 10**6
MAX_FILE_NAME_LENGTH = 50


def receive_upload() -> Upload:
    # This checks that there is a file. The limit on the request covers their total size.
    get_uploaded_file("file", MAX_REQUEST_BYTES)
    with tempfile.TemporaryDirectory() as directory:
        paths = []
        for file in request.files.getlist("file"):
            path = Path(directory, _sanitize_file_name(file.filename or ""))
            if path.exists():
                raise InputError(N_("Two of the files are called %(name)s. Rename one."), name=path.name)
            file.save(path)
            paths.append(path)
        dataset = read_dataset_files(paths)
    # A dataset that cannot be trained on raises here, before it replaces the previous upload.
    build_config({}, dataset)
    digests = compute_digests(dataset.images)
    if dataset.covered is not None:
        get_app_state().room.visibility.cover(compress(digests, dataset.covered))
    name = paths[0].name if len(paths) == 1 else f"{paths[0].name} + {len(paths) - 1}"
    upload = Upload(secrets.token_hex(4), name, dataset, digests)
    get_app_state().runs.upload = upload
    return upload


def get_upload(key: str | None) -> Upload | None:
    """Return the upload with `key`, or None for MNIST if there is no `key`."""
    if not key:
        return None
    upload = get_app_state().runs.upload
    if upload is None or upload.key != key:
        raise InputError(N_("Glassnet no longer has that file of examples. Choose it again."))
    return _drop_hidden_drawings(upload)


def trace_origin(upload: Upload) -> tuple[str | None, list[str]]:
    """Return the `group_id` and `drawings` of a run on `upload`. A read-only data directory has no room database."""
    with suppress(StorageError):
        return get_app_state().room.visibility.trace_origin(upload.digests)
    return None, []


def _drop_hidden_drawings(upload: Upload) -> Upload:
    """Exclude the drawings that were hidden in the room after they were exported."""
    statuses = {}
    with suppress(StorageError):
        statuses = get_app_state().room.visibility.get_statuses()
    keep_mask = np.array([statuses.get(digest) != "hidden" for digest in upload.digests])
    if keep_mask.all():
        return upload
    message = Nn_(
        "%(count)s drawing is left out, because it was hidden in the room.",
        "%(count)s drawings are left out, because they were hidden in the room.",
    )
    notes = (*upload.dataset.notes, Notice(message, count=int((~keep_mask).sum())))
    dataset = replace(upload.dataset[keep_mask], notes=notes)
    return upload._replace(dataset=dataset, digests=list(compress(upload.digests, keep_mask)))


def _sanitize_file_name(name: str) -> str:
    """Truncate in the middle, because the start of `name` may give the class, and its end gives the format."""
    name = re.sub(rf"[{re.escape(FORBIDDEN_CHARACTERS)}\x00-\x1f]", "", name).strip(". ") or "file"
    return name if len(name) <= MAX_FILE_NAME_LENGTH else name[: MAX_FILE_NAME_LENGTH - 20] + name[-20:]
