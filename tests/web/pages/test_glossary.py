import html
import re

from tests.support.server import REPOSITORY_ROOT


def test_every_linked_anchor_exists(client):
    templates = "".join(path.read_text("utf-8") for path in (REPOSITORY_ROOT / "templates").rglob("*.html"))
    linked_anchors = set(re.findall(r"(?:/glossary#|glossary.show_page., _anchor=.)([a-z-]+)", templates))
    assert "weight" in linked_anchors
    assert linked_anchors <= set(re.findall(r'id="([a-z-]+)"', client.get("/glossary").text))


def test_every_term_links_to_a_valid_page(client):
    links = re.findall(r'<dd><a href="(.+?)"', client.get("/glossary").text)
    assert len(links) == 12
    assert [link for link in links if client.get(html.unescape(link)).status_code != 200] == []
