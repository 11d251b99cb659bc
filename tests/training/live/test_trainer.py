import errno
import multiprocessing.context
import os

import pytest

from tests.support.pages import extract_text
from tests.support.server import wait_until
from webapp.datasets.mnist import load_mnist
from webapp.training.live import trainer
from webapp.training.presets import PRESETS


def exit_immediately(connection):
    os._exit(3)


@pytest.mark.parametrize("row_count", [0, 5000], ids=["MNIST", "more data than a pipe holds"])
def test_page_gives_exit_code_of_child_that_dies_at_start(client, monkeypatch, row_count):
    monkeypatch.setattr(trainer, "run_worker", exit_immediately)
    runs = client.application.extensions["glassnet"].runs
    run = runs.start(PRESETS["quick"], load_mnist("train")[:row_count] or None, is_paced=False)
    wait_until(lambda: not run.is_active)
    assert "ended as it started, with exit code 3" in extract_text(client.get("/train"))


def test_page_gives_cause_when_no_process_can_start(client, monkeypatch):
    def fail_to_start(process):
        raise OSError(errno.ENOMEM, "Cannot allocate memory")

    monkeypatch.setattr(multiprocessing.context.SpawnProcess, "start", fail_to_start)
    response = client.post("/train/start")
    assert response.status_code == 400
    assert "could not start: Cannot allocate memory" in extract_text(response)
    assert client.application.extensions["glassnet"].runs.all == []
