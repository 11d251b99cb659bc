"""A browser's requests, written by hand: the load shares the machine with the server and must cost next to nothing."""

import asyncio
import gzip
import re
from typing import NamedTuple

from tests.benchmarks.measurement import FORM

CONNECTIONS_PER_BROWSER = 6
HEADERS = (
    "Host: {host}\r\nConnection: keep-alive\r\nOrigin: http://{host}\r\nReferer: http://{host}/play\r\n"
    "User-Agent: Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Mobile\r\n"
    "Accept: text/html\r\nAccept-Encoding: gzip, deflate\r\nAccept-Language: en-US,en;q=0.9\r\n"
)
HTMX_HEADERS = "HX-Request: true\r\nHX-Request-Type: partial\r\nHX-Current-URL: http://{host}/play\r\n"
DISCONNECT_ERRORS = (OSError, asyncio.IncompleteReadError)


class Response(NamedTuple):
    status: int
    head: str
    body: bytes

    @property
    def text(self):
        return (gzip.decompress(self.body) if "Content-Encoding: gzip" in self.head else self.body).decode()


class AsyncClient:
    def __init__(self, port):
        self.port = port
        self.headers, self.htmx_headers = (each.format(host=f"127.0.0.1:{port}") for each in (HEADERS, HTMX_HEADERS))
        self.idle = []
        self.free_connections = asyncio.Semaphore(CONNECTIONS_PER_BROWSER)

    def encode(self, path, body=None, kind=FORM, htmx=True):
        head = f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\n{self.headers}{self.htmx_headers * htmx}"
        head += "" if body is None else f"Content-Type: {kind}\r\nContent-Length: {len(body)}\r\n"
        return f"{head}\r\n".encode() + (body or b"")

    async def send_request(self, *request, **options):
        """Like a browser, it opens another connection only when those that it has are busy or have been closed."""
        message = self.encode(*request, **options)
        async with self.free_connections:
            while self.idle:
                reader, writer = self.idle.pop()
                try:
                    return await self._exchange(reader, writer, message)
                except DISCONNECT_ERRORS:
                    writer.close()
            return await self._exchange(*await self.connect(), message)

    def connect(self):
        return asyncio.open_connection("127.0.0.1", self.port)

    async def _exchange(self, reader, writer, message):
        writer.write(message)
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        if cookie := re.search(r"Set-Cookie: ([^;]+)", head):
            self.headers += f"Cookie: {cookie[1]}\r\n"
        length = re.search(r"Content-Length: (\d+)", head)
        body = await reader.readexactly(int(length[1]) if length else 0)
        self.idle.append((reader, writer))
        return Response(int(head[9:12]), head, body)
