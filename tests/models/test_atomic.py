import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.server import REPOSITORY_ROOT
from webapp.models.atomic import remove_partial_files, write_atomically
from webapp.models.store import ModelStore

PAUSED_WRITER = """
import os, pathlib, sys
from webapp.models.atomic import write_atomically
os.fsync = lambda descriptor: input("paused\\n")
write_atomically(pathlib.Path(sys.argv[1]), b"content")
"""


@contextmanager
def start_paused_writer(path):
    command = [sys.executable, "-c", PAUSED_WRITER, path]
    with subprocess.Popen(
        command, cwd=REPOSITORY_ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as writer:
        assert writer.stdout.readline() == "paused\n"
        yield writer


@pytest.mark.parametrize("file_name", ["shared.json", "models/mine.npz", "runs/3/model.npz"])
def test_start_removes_partial_file_of_killed_writer_only(data_dir, file_name):
    path = data_dir / file_name
    with start_paused_writer(path) as killed_writer:
        killed_writer.kill()
    (stale_file,) = data_dir.rglob("*.part")
    with start_paused_writer(path) as live_writer:
        ModelStore(data_dir)
        (live_file,) = data_dir.rglob("*.part")
        assert live_file != stale_file
        live_writer.communicate("\n")
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], b"content")


def test_write_survives_cleanup_between_close_and_rename(tmp_path, monkeypatch):
    def clean_up_then_replace(source, target):
        monkeypatch.undo()
        remove_partial_files(tmp_path)
        assert not source.exists()
        source.replace(target)

    monkeypatch.setattr(Path, "replace", clean_up_then_replace)
    write_atomically(tmp_path / "model.npz", b"content")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"content"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no POSIX permissions")
def test_mode_applies_to_partial_and_final_file(tmp_path, monkeypatch):
    modes = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: modes.append(os.fstat(descriptor).st_mode))
    write_atomically(tmp_path / "secret", b"content", mode=0o600)
    assert [mode & 0o777 for mode in (*modes, (tmp_path / "secret").stat().st_mode)] == [0o600, 0o600]
