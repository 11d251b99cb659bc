import json
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from urllib.error import HTTPError
from urllib.parse import unquote
from urllib.request import HTTPCookieProcessor, Request, build_opener, urlopen

import psutil
import pytest

from tests.support.server import GLASSNET_COMMAND, REPOSITORY_ROOT, ROOM_OPTIONS, Server, limit_file_size, wait_until
from webapp.errors import InputError
from webapp.room.access_keys import AccessKeys
from webapp.room.database import Database
from webapp.web.sockets import DEFAULT_PORT, open_listener, raise_open_file_limit

ON_WINDOWS = sys.platform == "win32"


def open_session(link):
    browser = build_opener(HTTPCookieProcessor())
    browser.open(link, timeout=60).close()
    return browser


def run_expecting_error(*options):
    command = [*GLASSNET_COMMAND, "--no-browser", *map(str, options)]
    refused = subprocess.run(command, cwd=REPOSITORY_ROOT, capture_output=True, text=True, timeout=60)
    assert (refused.returncode, len(refused.stderr.splitlines())) == (1, 1)
    return refused.stderr


def test_busy_default_port_falls_back_and_busy_explicit_port_fails(data_dir, tmp_path):
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(socket.create_server(("127.0.0.1", DEFAULT_PORT)))
        server = stack.enter_context(Server(data_dir, port=None))
        assert f"Port {DEFAULT_PORT} is taken" in server.printed
        assert urlopen(server.url).status == 200
        sockets = psutil.Process(server.process.pid).net_connections()
        assert [each.laddr for each in sockets if each.status == "LISTEN"] == [("127.0.0.1", server.port)]
        assert f"port {server.port}" in run_expecting_error("--port", server.port, "--data-dir", tmp_path / "other")


def test_port_conflict_is_detected_where_bind_would_succeed(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as old:
        monkeypatch.setattr(socket, "create_server", lambda *_, **__: "shared, as on Windows and macOS")
        with pytest.raises(InputError, match="Another program is using port"):
            open_listener("0.0.0.0", old.getsockname()[1])


def test_data_directory_is_locked_until_the_first_server_exits(data_dir):
    with Server(data_dir, *ROOM_OPTIONS) as first:
        phone = open_session(first.join)
        assert first.url in run_expecting_error("--data-dir", data_dir, "--port", 0)
        first.process.kill()
    with Server(data_dir, *ROOM_OPTIONS) as second:
        assert phone.open(f"{second.url}/api/bits/1110").status == 200


@pytest.mark.parametrize("stop_method", ["kill"] if ON_WINDOWS else ["Ctrl-C", "terminate", "kill"])
def test_child_processes_exit_with_the_server(data_dir, stop_method, capfd):
    def is_running(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    with Server(data_dir) as server:
        urlopen(f"{server.url}/train/start", b"preset=quick&passes=1000&pace=full")
        wait_until(lambda: b"Learning from" in urlopen(f"{server.url}/train/run").read())
        children = psutil.Process(server.process.pid).children(recursive=True)
        assert children
        if stop_method == "Ctrl-C":
            for process in *children, server.process:
                process.send_signal(signal.SIGINT)
        else:
            getattr(server.process, stop_method)()
        assert server.process.wait(60) == 0 or stop_method == "kill"
        wait_until(lambda: not any(map(is_running, children)))
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.skipif(ON_WINDOWS, reason="One Windows program cannot press Ctrl-C for another.")
@pytest.mark.parametrize("stop_method", ["SIGINT", "SIGTERM"])
def test_clean_shutdown_checkpoints_the_database(data_dir, tmp_path, stop_method):
    with Server(data_dir, *ROOM_OPTIONS) as server:
        open_session(server.join)
        server.process.send_signal(signal.Signals[stop_method])
        assert server.process.wait(60) == 0
    shutil.copy(data_dir / "room.sqlite3", tmp_path)
    with closing(Database(tmp_path)) as copy:
        assert AccessKeys(copy).count_guests() == 1


def test_damaged_database_is_reported_only_to_terminal_and_presenter(data_dir):
    data_dir.mkdir()
    (data_dir / "room.sqlite3").write_bytes(b"precious" * 999)
    with Server(data_dir, *ROOM_OPTIONS) as server:
        [quarantined_path] = data_dir.glob("*damaged*")
        assert quarantined_path.name in server.printed
        assert quarantined_path.name.encode() in open_session(server.presenter).open(f"{server.url}/bits").read()
        assert quarantined_path.name.encode() not in open_session(server.join).open(f"{server.url}/bits").read()


def test_only_the_presenter_sees_the_storage_error(data_dir):
    def get_warning():
        reply = presenter.open(Request(f"{server.url}/bits", headers={"HX-Request": "true"}))
        return unquote(reply.headers.get("Glassnet-Warning", ""))

    with Server(data_dir, *ROOM_OPTIONS) as server:
        presenter = open_session(server.presenter)
        with limit_file_size(1, server.process.pid):
            with pytest.raises(HTTPError) as refused:
                open_session(server.join)
            page = refused.value.read().decode()
            assert refused.value.code == 507 and "cannot store" in page and "sqlite3" not in page
            assert str(data_dir) in get_warning()
        open_session(server.join)
        assert not get_warning()


def test_oversized_uploads_are_rejected(data_dir):
    with Server(data_dir) as server, closing(HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        connection.request("POST", "/api/digits", bytes(26_000_000), {"Content-Type": "multipart/form-data"})
        assert "25 MB" in json.load(connection.getresponse())["error"]
        connection.request("POST", "/api/digits", headers={"Content-Length": str(10**11)})
        assert connection.getresponse().status == 413


def test_stalled_connections_do_not_block_requests_and_time_out(data_dir):
    partial_requests = b"", b"GET / HT", b"POST /api/digits HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{"
    raise_open_file_limit(300)
    with Server(data_dir) as server, ExitStack() as stack:
        stalled = [stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 60)) for _ in range(300)]
        for number, phone in enumerate(stalled):
            phone.sendall(partial_requests[number % 3])
        assert urlopen(f"{server.url}/api/bits/1110", timeout=60).status == 200
        stalled[-2].sendall(b"TP/1.1\r\nHost: localhost\r\n\r\n")
        assert stalled.pop(-2).recv(12) == b"HTTP/1.1 200"
        assert {phone.recv(1) for phone in stalled} == {b""}
