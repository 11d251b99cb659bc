"""An HTTP client that stores cookies."""

import json
import re
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, build_opener


class CookieClient:
    def __init__(self, server, link=None):
        self.url, self.opener = server.url, build_opener(HTTPCookieProcessor())
        self.opener.open(link or server.url, timeout=120).close()

    def open(self, path, body=None):
        return self.opener.open(self.url + path, body, timeout=120)

    def get(self, path):
        return self.open(path).read().decode()

    def post(self, path, **fields):
        return self.open(path, urlencode(fields).encode()).read().decode()

    def send_drawing(self, strokes):
        activity = re.search(r'data-activity="(\d+)"', self.get("/play/poll"))[1]
        return self.post("/play/send", key="first", strokes=json.dumps(strokes), round=activity, asked="")

    def export_drawings(self):
        return [json.loads(line) for line in self.get("/room/drawings.jsonl").splitlines()]
