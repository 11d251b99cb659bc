"""Locate the templates and static files, and prepare the static files for caching and compression."""

import mimetypes
import zlib
from pathlib import Path

from flask import Response, request

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
# A wheel has both directories inside the package; a checkout has them beside it.
ASSET_ROOT = _PACKAGE_DIRECTORY if (_PACKAGE_DIRECTORY / "static").is_dir() else _PACKAGE_DIRECTORY.parent
CACHE_SECONDS = 365 * 24 * 3600

# Python takes these from the Windows registry, where they are often wrong, and browsers then refuse the files.
MIME_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".woff2": "font/woff2"}
for suffix, mimetype in MIME_TYPES.items():
    mimetypes.add_type(mimetype, suffix)


def buffer_static_file(response: Response) -> Response:
    """Let Flask-Compress set a Content-Length, without which waitress closes the connection after the response."""
    if request.endpoint == "static" and response.status_code == 200 and response.mimetype != "font/woff2":
        response.direct_passthrough = False
        response.make_sequence()
    return response


def compute_asset_version() -> str:
    """Return a checksum of all static files. It is part of their URLs, for cache busting."""
    files = sorted(path for path in (ASSET_ROOT / "static").rglob("*") if path.is_file())
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in files)):08x}"
