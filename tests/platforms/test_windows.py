"""Windows Python and Windows wheels, in Wine. Run these with .ci/platforms, which installs them."""

import json
import os
import re
import signal
import socket
import subprocess
import tempfile
from pathlib import Path, PureWindowsPath

import pytest

from tests.platforms.client import CookieClient
from tests.support.drawings import DIGITS, render_painting, render_photo
from tests.support.server import REPOSITORY_ROOT, ROOM_OPTIONS, Server, wait_until

pytestmark = pytest.mark.timeout(600)
PYTHON = ["wine", os.environ["WINDOWS_PYTHON"]]
GLASSNET = [*PYTHON, "-m", "webapp"]
TRAINERS = """import psutil
print(*(process.nice().name for process in psutil.process_iter(["cmdline"])
        if "--multiprocessing-fork" in (process.info["cmdline"] or [])))"""


def to_windows_path(path):
    return str(PureWindowsPath("Z:", path))


def run_command(*command, status=0):
    result = subprocess.run(command, cwd=REPOSITORY_ROOT, capture_output=True, encoding="utf-8", timeout=300)
    assert result.returncode == status, result.stderr
    return result


def list_trainer_priorities():
    return run_command(*PYTHON, "-c", TRAINERS).stdout.split()


def press_ctrl_c(server):
    """Wine hands the signal on as Windows' own Ctrl-C event."""
    server.process.send_signal(signal.SIGINT)
    printed, _ = server.process.communicate(timeout=120)
    assert server.process.returncode == 0 and "Traceback" not in printed, printed


@pytest.fixture(scope="module", autouse=True)
def wine():
    """A new Windows, whose registry has the wrong file types that real ones often have."""
    with tempfile.TemporaryDirectory(prefix="glassnet-wine-") as prefix, pytest.MonkeyPatch.context() as patch:
        directories = Path(__file__).with_name("wine"), os.environ["WINDOWS_PACKAGES"]
        patch.setenv("PYTHONPATH", ";".join(map(to_windows_path, directories)))
        patch.setenv("WINEPREFIX", prefix)
        patch.setenv("WINEDEBUG", "-all")
        # NumPy needs Microsoft's C library, which comes with Python. Nothing needs .NET or a browser.
        patch.setenv("WINEDLLOVERRIDES", "ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe=")
        patch.setenv("LC_ALL", "C.UTF-8")
        # The Python here is 3.14, and this is the default from 3.15 on.
        patch.setenv("PYTHONUTF8", "1")
        # Under Wine, Python's errors can go to a pipe, but not to the file in which pytest collects them.
        patch.setattr("tests.support.server.GLASSNET_COMMAND", ["sh", "-c", 'exec "$@" 2>&1', "sh", *GLASSNET])
        try:
            # Wine's background programs start here, so that they do not hold a later command's pipes open.
            for command in ["wineserver", "--persistent=600"], ["wine", "wineboot", "--init"]:
                subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True, timeout=400)
            run_command("wine", "winecfg", "-v", "win10")
            for suffix in ".css", ".js", ".svg", ".woff2":
                run_command("wine", "reg", "add", rf"HKCR\{suffix}", "/v", "Content Type", "/d", "text/plain", "/f")
            yield
        finally:
            # This ends only the programs in WINEPREFIX.
            for option in "--kill", "--wait":
                subprocess.run(["wineserver", option], timeout=120)


@pytest.fixture
def windows_data_dir(data_dir):
    return to_windows_path(data_dir)


def test_server_starts_predicts_and_stops(windows_data_dir):
    with Server(windows_data_dir) as server:
        client = CookieClient(server)
        for path in "/bits", "/learn", "/data", "/train", "/room", "/lessons", "/glossary":
            assert "</html>" in client.get(path)
        assert re.search(r'id="verdict".*>7<', client.post("/prediction", strokes=json.dumps(DIGITS[7])))

        files = re.findall(r'"(/static/[^"]+)"', client.get("/"))
        types = {(Path(file).suffix, client.open(file).headers.get_content_type()) for file in files}
        assert types == {
            (".css", "text/css"),
            (".js", "text/javascript"),
            (".svg", "image/svg+xml"),
            (".woff2", "font/woff2"),
        }

        with socket.create_connection(("127.0.0.1", server.port), timeout=120) as idle:
            assert idle.recv(1) == b""
        assert client.open("/api/bits/1110").status == 200

        second_copy = run_command(*GLASSNET, "--no-browser", "--port", "0", "--data-dir", windows_data_dir, status=1)
        assert server.url in second_copy.stderr
        press_ctrl_c(server)


def test_the_command_trains_and_reads_pictures_named_by_a_wildcard(windows_data_dir, data_dir):
    assert (
        json.loads(run_command(*GLASSNET, "train", "--json", "--data-dir", windows_data_dir).stdout)["test_accuracy"]
        > 0.96
    )
    assert len(list(data_dir.rglob("*.npz"))) == 1
    for digit in 2, 7:
        render_painting(DIGITS[digit]).save(data_dir / f"{digit}.png")
    render_photo(DIGITS[4]).save(data_dir / "4.jpg")
    patterns = rf"{windows_data_dir}\*.png", rf"{windows_data_dir}\*.JPG"
    printed = run_command(*GLASSNET, "predict", *patterns, "--json", "--data-dir", windows_data_dir).stdout
    assert [json.loads(line)["digit"] for line in printed.splitlines()] == [2, 7, 4]


def test_trainer_has_low_priority_and_exits_with_the_server(windows_data_dir):
    with Server(windows_data_dir) as server:
        presenter = CookieClient(server)
        presenter.post("/train/start", preset="notebook", pace="full")
        wait_until(lambda: "Finished" in presenter.get("/train/run"), 240)
        assert "Saved as Zoë" in presenter.post("/models/save", model="notebook #1", name="Zoë")

        presenter.post("/train/start", preset="quick", paused="yes")
        wait_until(lambda: list_trainer_priorities() == ["BELOW_NORMAL_PRIORITY_CLASS"], 240)
        press_ctrl_c(server)
        wait_until(lambda: not list_trainer_priorities())


def test_drawing_survives_a_crash_and_is_deleted_by_a_wipe(windows_data_dir, data_dir):
    strokes = [[[987654020, 17], [987654070, 17], [987654040, 86]]]
    with Server(windows_data_dir, *ROOM_OPTIONS) as server:
        assert "Sent." in CookieClient(server, server.join).send_drawing(strokes)
        server.process.kill()
    # Wine lets go of a dead program's files a moment after it has gone.
    run_command(*PYTHON, "-c", "")

    with Server(windows_data_dir, *ROOM_OPTIONS) as server:
        presenter = CookieClient(server, server.presenter)
        assert [drawing["strokes"] for drawing in presenter.export_drawings()] == [strokes]
        presenter.post("/room/wipe", confirm="yes")
        assert "Sent." in presenter.send_drawing(DIGITS[3])
        assert [drawing["strokes"] for drawing in presenter.export_drawings()] == [DIGITS[3]]
        press_ctrl_c(server)

    assert [file.name for file in data_dir.glob("room*")] == ["room.sqlite3"]
    assert b"987654" not in (data_dir / "room.sqlite3").read_bytes()
