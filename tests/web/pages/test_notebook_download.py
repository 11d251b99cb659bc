import io
import json
import re
import subprocess
import sys
import zipfile

import pytest

from webapp.models import model_file
from webapp.models.evaluation import evaluate_on_mnist


def test_downloaded_notebook_runs_standalone_and_saves_loadable_model(client, tmp_path):
    zipfile.ZipFile(io.BytesIO(client.get("/notebook").data)).extractall(tmp_path / "download")
    directory = tmp_path / "download/glassnet-notebook"
    assert "Creative Commons" in (directory / "data/LICENSE.txt").read_text()
    cells = json.loads((directory / "notebook.ipynb").read_bytes())["cells"]
    code_cells = [cell for cell in cells if cell["cell_type"] == "code"]
    assert not any(cell["outputs"] for cell in code_cells)

    isolation_code = "import socket, sys; sys.modules.update(webapp=None); socket.socket.connect = None"
    script = "\n".join([isolation_code, *("".join(cell["source"]) for cell in code_cells)])
    output = subprocess.check_output([sys.executable, "-c", script], cwd=directory, text=True, timeout=200)

    assert re.findall(r"The answer is (\d)", output) == ["7", "7"]
    after_one_epoch, after_twenty_epochs = map(float, re.findall(r"^7 (\S+) #", output, re.MULTILINE))
    assert after_one_epoch < after_twenty_epochs > 0.9
    train_accuracy, small_set_accuracy, full_set_accuracy = (
        float(score) / 100 for score in re.findall(r": ([\d.]+)%", output)
    )
    assert train_accuracy > 0.98 > full_set_accuracy > 0.93 > 0.75 > small_set_accuracy
    assert evaluate_on_mnist(model_file.load_model(directory / "mine.npz")).accuracy == pytest.approx(
        full_set_accuracy, abs=0.001
    )
