import os
import sys
from urllib.request import urlopen

import psutil
import pytest

from tests.support.server import Server, wait_until


@pytest.mark.skipif(sys.platform == "win32", reason="tests/platforms checks the priority class on Windows")
def test_trainer_process_lowers_its_priority(data_dir, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    expected_niceness = min(os.nice(0) + 10, 19)
    with Server(data_dir) as server:
        urlopen(f"{server.url}/train/start", b"preset=notebook&paused=yes").close()
        list_children = psutil.Process(server.process.pid).children
        assert wait_until(lambda: any(child.nice() >= expected_niceness for child in list_children()))
