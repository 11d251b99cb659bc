"""The docs' examples run, their links lead somewhere, and nothing is left out of them."""

import re
import shlex
import subprocess

import pytest

from tests.support.drawings import DIGITS, render_painting
from tests.support.server import REPOSITORY_ROOT, Server
from webapp.cli import main
from webapp.datasets.files.csv_file import format_csv_lines
from webapp.datasets.mnist import load_mnist
from webapp.training.presets import PRESETS

DOCS = {
    path: path.read_text("utf-8")
    for path in [REPOSITORY_ROOT / "README.md", *sorted(REPOSITORY_ROOT.glob("docs/*.md"))]
}
EVERYTHING = "\n".join(DOCS.values())
USUAL_ADDRESS = "http://127.0.0.1:8000"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as server:
        yield server.url


def test_the_examples_run(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    render_painting(DIGITS[7]).save("seven.png")
    (tmp_path / "digits.csv").write_text("".join(format_csv_lines(load_mnist("train")[:200])))
    examples = re.findall(r"```(sh|python)\n(.*?)```", EVERYTHING.replace(USUAL_ADDRESS, url), re.DOTALL)
    assert len(examples) >= 5
    for language, code in examples:
        if language == "python":
            exec(code, {})
            continue
        for program, *arguments in map(shlex.split, code.splitlines()):
            if program == "glassnet":
                assert main([*arguments, "--data-dir", "data"]) == 0
            else:
                assert program == "curl"
                assert subprocess.check_output(["curl", "-sf", "--noproxy", "*", *arguments]).startswith(b"{")


def read_help(capsys, *command):
    with pytest.raises(SystemExit):
        main([*command, "--help"])
    return capsys.readouterr().out


def test_every_option_preset_and_route_is_documented(app, capsys, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    commands = re.findall(r"^    ([a-z]+)\b", read_help(capsys), re.MULTILINE)
    assert {"train", "evaluate", "predict"} <= set(commands)
    help_text = read_help(capsys) + "".join(read_help(capsys, command) for command in commands)
    options = set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", help_text, re.MULTILINE))
    assert {"--port", "--preset", "--model"} <= options
    paths = {re.sub(r"<[^>]*:", "<", rule.rule) for rule in app.url_map.iter_rules() if rule.endpoint != "static"}
    routes = {path if path.startswith("/api/") else "/" + path.split("/")[1] for path in paths}
    names = {*options, *PRESETS, *routes} - {"-h", "--help"}
    assert [name for name in names if not re.search(rf"`(GET |POST )?{re.escape(name)}[` ]", EVERYTHING)] == []


def test_the_files_that_the_docs_name_exist():
    for path, text in DOCS.items():
        linked = [path.parent / target for target in re.findall(r"\]\((?!http)([^)#]+)", text)]
        named = [REPOSITORY_ROOT / target for target in re.findall(r"`((?:webapp|tests|static)/[\w/.-]+)`", text)]
        assert [target for target in linked + named if not target.exists()] == []
