"""Test clients that act as a phone or as the presenter."""

import html
import json
import re
from itertools import count

_send_keys = count()


def strip_tags(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def extract_version(markup):
    return re.search(r'name="seen" value="([^"]*)"', markup)[1]


def extract_tiles(markup):
    return [strip_tags(tile) for tile in re.findall(r'<button id="tile-\d+".*?</button>', markup, re.S)]


class Phone:
    def __init__(self, client):
        self.client = client

    def get_fragment(self):
        return self.client.get("/play/poll").text

    def get_activity_id(self):
        return re.search(r'data-activity="(\d+)"', self.get_fragment())[1]

    def get_prompts(self):
        return list(map(html.unescape, re.findall(r'data-asked="([^"]*)"', self.get_fragment())))

    def send_drawing(self, strokes, asked=None, **overrides):
        """`asked` defaults to the current prompt. `overrides` replace fields of the form."""
        form = {"key": f"key {next(_send_keys)}", "strokes": json.dumps(strokes), "round": self.get_activity_id()}
        form["asked"] = self.get_prompts()[0] if asked is None else asked
        return self.client.post("/play/send", data=form | overrides)


class Presenter(Phone):
    def start_activity(self, kind, **settings):
        return self.client.post("/room/activity", data={"kind": kind, **settings})

    def post_action(self, action, **fields):
        return self.client.post(f"/room/activity/{self.get_activity_id()}/{action}", data=fields)

    def post(self, path, **fields):
        response = self.client.post(f"/room/{path}", data=fields)
        assert response.status_code < 400, response.text
        return response

    def get_stage(self):
        response = self.client.get("/room/live")
        assert response.status_code == 200
        return response.text.partition('<div id="way-in"')[0]

    def get_wall_tiles(self):
        return extract_tiles(self.get_stage())

    def export_drawings(self):
        return [json.loads(line) for line in self.client.get("/room/drawings.jsonl").text.splitlines()]
