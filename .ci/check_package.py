"""Install a built wheel, and then this repository's git URL, in a fresh environment. Use each outside the checkout."""

import json
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from urllib.request import urlopen

REPOSITORY_ROOT = Path(__file__).resolve().parents[1]


def check_installation(glassnet: Path, directory: Path) -> None:
    command = [str(glassnet), "--no-browser", "--port", "0", "--data-dir", str(directory / "data")]
    with subprocess.Popen(command, cwd=directory, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.findall(r"http://[\d.:]+", server.stdout.readline())[0]
            for path in "/", "/bits", "/data", "/learn", "/glossary", "/train", "/room", "/lessons", "/?lang=de":
                page = urlopen(address + path).read().decode()
                for asset in re.findall(r'"(/static/[^"]+)"', page):
                    assert urlopen(address + asset).read()
            assert urlopen(f"{address}/notebook").read(2) == b"PK"
            line = json.dumps({"strokes": [[[0, 0], [0, 9]]]}).encode()
            assert json.load(urlopen(f"{address}/api/digits", line))["digit"] == 1
        finally:
            server.terminate()
    command = [str(glassnet), "train", "--json", "--out", "quick.npz"]
    assert json.loads(subprocess.check_output(command, cwd=directory))["test_accuracy"] > 0.96


with tempfile.TemporaryDirectory(prefix="glassnet à installer ") as name:
    directory = Path(name)
    venv.create(directory / "env", with_pip=True)
    script_directory = directory / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    pip = [str(script_directory / "python"), "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", name, str(REPOSITORY_ROOT)], check=True)
    for source in str(next(directory.glob("*.whl"))), f"git+{REPOSITORY_ROOT.as_uri()}":
        subprocess.run([*pip, "install", source], check=True)
        check_installation(script_directory / "glassnet", directory)
        subprocess.run([*pip, "uninstall", "--yes", "glassnet"], check=True)
print("The wheel and the git URL both install and run.")
