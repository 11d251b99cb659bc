import pytest

PATHS = ["/", "/bits", "/learn", "/learn?view=rule", "/data", "/train", "/room", "/lessons", "/glossary?lang=fr"]
TRANSFERRED_BYTES = "performance.getEntries().reduce((total, entry) => total + (entry.transferSize ?? 0), 0)"


def get_system_fonts(page):
    """Return the names of the fonts that render text on `page` and are not bundled."""
    page.evaluate("document.fonts.ready")
    session = page.context.new_cdp_session(page)
    session.send("DOM.enable")
    session.send("CSS.enable")
    root_id = session.send("DOM.getDocument")["root"]["nodeId"]
    selector = "h1, h2, p, a, button, label, code, kbd, small, td, text, input, select"
    node_ids = session.send("DOM.querySelectorAll", {"nodeId": root_id, "selector": selector})["nodeIds"]
    responses = [session.send("CSS.getPlatformFontsForNode", {"nodeId": node_id}) for node_id in node_ids]
    fonts = [font for response in responses for font in response["fonts"]]
    assert fonts
    return {font["familyName"] for font in fonts if not font["isCustomFont"]}


@pytest.mark.parametrize("path", PATHS)
def test_page_uses_only_bundled_fonts_and_loads_under_150_kb(open_page, server_url, path):
    page = open_page(server_url + path)
    assert get_system_fonts(page) == set()
    assert page.evaluate(TRANSFERRED_BYTES) < 150_000


def test_symbols_are_bundled(open_page, server_url):
    page = open_page(f"{server_url}/glossary")
    page.evaluate(
        """document.body.innerHTML = ["p", "code"].map(tag => `<${tag}>←↑→↓−×Σσ✓✗▲▼━┅…‹›</${tag}>`).join("")"""
    )
    assert get_system_fonts(page) == set()


@pytest.mark.parametrize(("path", "has_code"), [("/", False), ("/learn", True)])
def test_code_font_loads_only_with_code(open_page, server_url, path, has_code):
    page = open_page(server_url + path)
    page.evaluate("document.fonts.ready")
    urls = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert any("jetbrains-mono" in resource_url for resource_url in urls) == has_code
