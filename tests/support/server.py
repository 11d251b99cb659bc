"""The real command in a real process, on loopback."""

import re
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import psutil
import pytest

REPOSITORY_ROOT = Path(__file__).parents[2]
GLASSNET_COMMAND = [sys.executable, "-m", "webapp"]
ROOM_OPTIONS = ("--room", "--host", "127.0.0.1")


class Server:
    def __init__(self, data_dir, *options, port=0):
        command = [*GLASSNET_COMMAND, "--no-browser", "--data-dir", str(data_dir), *options]
        command += [] if port is None else ["--port", str(port)]
        self.process = subprocess.Popen(command, cwd=REPOSITORY_ROOT, stdout=subprocess.PIPE, text=True)
        self.printed = ""
        last = "Join: " if {"--room", "--public-url"} & set(options) else "Glassnet is at"
        while last not in self.printed:
            line = self.process.stdout.readline()
            assert line, f"The server stopped after printing: {self.printed}"
            self.printed += line
        self.url, self._unused_link, self.join = (*re.findall(r"https?://\S+", self.printed), None, None)[:3]
        self.url = self.url.rstrip("/")
        self.port = int(self.url.rpartition(":")[2])
        self._database_path = Path(data_dir) / "room.sqlite3"

    @property
    def presenter(self):
        """An unused Presenter link. Every read but the first presses New Presenter link, which signs others out."""
        link = self._unused_link or self._request_presenter_link()
        self._unused_link = None
        return link

    def _request_presenter_link(self):
        with closing(sqlite3.connect(self._database_path)) as database:
            [(secret,)] = database.execute("SELECT presenter_secret FROM room")
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("POST", "/room/presenter-link", headers={"Cookie": f"glassnet-presenter={secret}"})
            assert connection.getresponse().status == 303
        return next(line.split()[1] for line in self.process.stdout if line.startswith("Presenter: "))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.communicate(timeout=30)
        finally:
            self.process.kill()


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, timeout_seconds=90):
    deadline = time.monotonic() + timeout_seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.02)
    return result


@contextmanager
def limit_file_size(size, pid):
    """For that process, the disk is full as soon as a file reaches this size."""
    if not hasattr(psutil, "RLIMIT_FSIZE"):
        pytest.skip("This system cannot limit a running process's files.")
    process = psutil.Process(pid)
    soft, hard = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (size, hard))
    try:
        yield
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, (soft, hard))
