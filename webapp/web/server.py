"""Serve with waitress until Ctrl-C."""

import gc
import logging
import signal
import socket
import sys
import threading
import webbrowser
from contextlib import closing, suppress

import waitress
from flask import Flask

from webapp.models.store import resolve_data_directory
from webapp.web.access.guards import MAX_REQUEST_BYTES
from webapp.web.access.presenter_link import print_presenter_link
from webapp.web.app import build_app
from webapp.web.app_state import AppState
from webapp.web.directory_lock import lock_data_directory, write_address_file
from webapp.web.server_options import ServerOptions
from webapp.web.sockets import open_listener, raise_open_file_limit
from webapp.web.terminal import print_line

IS_WINDOWS = sys.platform == "win32"
# A browser opens up to six connections to load a page, and then needs one. Windows can wait on only 512 sockets.
MAX_CONNECTIONS = 480 if IS_WINDOWS else 1_500
IDLE_TIMEOUT_SECONDS = 5


def serve(options: ServerOptions) -> None:
    data_dir = resolve_data_directory(options.data_dir)
    with lock_data_directory(data_dir), open_listener(options.listen_host, options.port) as listener:
        app = build_app(options)
        port = listener.getsockname()[1]
        state: AppState = app.extensions["glassnet"]
        with closing(state), suppress(KeyboardInterrupt):
            _install_signal_handlers()
            write_address_file(data_dir, state.addresses.get_local_origin(port))
            start_url = _print_urls(app, state, port)
            if options.open_browser:
                threading.Thread(target=webbrowser.open, args=(start_url,), daemon=True).start()
            _run_waitress(app, listener)


def _run_waitress(app: Flask, listener: socket.socket) -> None:
    """Waitress buffers each request before it assigns a thread, so a slow client blocks no other."""
    # A short task queue is normal under load.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # Exclude the objects created at startup from garbage collection, to shorten its pauses.
    gc.freeze()
    waitress.serve(
        app,
        sockets=[listener],
        threads=4,
        connection_limit=raise_open_file_limit(MAX_CONNECTIONS),
        asyncore_use_poll=not IS_WINDOWS,
        channel_timeout=IDLE_TIMEOUT_SECONDS,
        cleanup_interval=1,
        recv_bytes=65_536,
        max_request_body_size=MAX_REQUEST_BYTES,
        log_socket_errors=False,
    )


def _print_urls(app: Flask, state: AppState, port: int) -> str:
    """Print the server's URLs, and return the one to open in the presenter's browser."""
    urls = app.url_map.bind("")
    start_url = state.addresses.get_local_origin(port)
    if warning := state.get_storage_warning():
        print_line(warning)
    print_line(f"Glassnet is at {start_url}/ (Ctrl-C stops it)")
    if state.allows_guests:
        start_url = print_presenter_link(state, port)
        join_path = urls.build("joining.join_by_link", {"key": state.room.keys.get_keys().join_key})
        print_line(f"Join: {state.list_guest_addresses(port)[0].origin}{join_path}")
        print_line("The Presenter link works once: the browser that opens it first runs the room.")
    elif state.options.lesson:
        start_url += urls.build("lessons.show_page")
    return start_url


def _install_signal_handlers() -> None:
    """Make the termination and hangup signals raise KeyboardInterrupt, as Ctrl-C does."""
    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
