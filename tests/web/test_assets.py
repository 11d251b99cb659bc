import gzip
import subprocess
import sys

import pytest

from tests.support.server import REPOSITORY_ROOT

WRONG_REGISTRY_SCRIPT = """
import mimetypes, sys
for suffix in ".css", ".js", ".svg", ".woff2":
    mimetypes.add_type("text/plain", suffix)
from webapp import create_app
app = create_app(sys.argv[1])
for name in "css/site.css", "js/connection.js", "icon.svg", "fonts/inter-latin.woff2":
    print(app.test_client().get(f"{app.static_url_path}/{name}").mimetype)
"""


def test_mime_types_ignore_the_system_registry(data_dir):
    output = subprocess.check_output(
        [sys.executable, "-c", WRONG_REGISTRY_SCRIPT, data_dir], cwd=REPOSITORY_ROOT, text=True
    )
    assert output.split() == ["text/css", "text/javascript", "image/svg+xml", "font/woff2"]


@pytest.mark.parametrize("path", ["/bits", "{static}/vendor/htmx.min.js"])
def test_text_is_gzipped_if_the_client_accepts_it(app, client, path):
    path = path.format(static=app.static_url_path)
    plain, compressed = client.get(path), client.get(path, headers={"Accept-Encoding": "br, gzip"})
    assert (plain.content_encoding, compressed.content_encoding) == (None, "gzip")
    assert gzip.decompress(compressed.data) == plain.data
    assert compressed.content_length == len(compressed.data) < len(plain.data) / 2
