"""Open the listening socket, and raise the limit on open files."""

import socket
import sys

from webapp.errors import InputError, UserError, describe_os_error
from webapp.translations import N_
from webapp.web.addresses import get_local_host, is_loopback
from webapp.web.terminal import print_line

if sys.platform != "win32":
    import resource

DEFAULT_PORT = 8000


def open_listener(host: str, port: int | None) -> socket.socket:
    """If `port` is None, use DEFAULT_PORT, or any free port if that is in use."""
    try:
        return _bind_listener(host, DEFAULT_PORT if port is None else port)
    except UserError:
        if port is not None:
            raise
    listener = _bind_listener(host, 0)
    print_line(f"Port {DEFAULT_PORT} is taken, so Glassnet is using {listener.getsockname()[1]}.")
    return listener


def _bind_listener(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65_535:
        raise InputError(N_("--port must be from 0 to 65535, not %(port)s."), port=str(port))
    # Windows and macOS let one program listen on 0.0.0.0 and another on 127.0.0.1, with the same port.
    if port and is_loopback(get_local_host(host)) and _accepts_connection(get_local_host(host), port):
        raise InputError(N_("Another program is using port %(port)s. Stop it, or try another --port."), port=str(port))
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except OSError as error:
        raise InputError(
            N_("Cannot listen on %(host)s port %(port)s: %(reason)s. Try another --port or --host."),
            host=host,
            port=str(port),
            reason=describe_os_error(error).split(" (while")[0],
        ) from None


def _accepts_connection(host: str, port: int) -> bool:
    try:
        # Windows takes seconds to refuse a connection, but accepts one at once.
        socket.create_connection((host, port), timeout=0.05).close()
    except OSError:
        return False
    return True


def raise_open_file_limit(connection_count: int) -> int:
    """Return how many of `connection_count` connections the new limit allows. The default on macOS is 256 files."""
    if sys.platform == "win32":
        return connection_count
    # A connection may also need a temporary file, for a large upload.
    required_count = 2 * connection_count
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    new_limit = required_count if hard == resource.RLIM_INFINITY else min(required_count, hard)
    if soft != resource.RLIM_INFINITY and soft < new_limit:
        resource.setrlimit(resource.RLIMIT_NOFILE, (new_limit, hard))
    return new_limit // 2
