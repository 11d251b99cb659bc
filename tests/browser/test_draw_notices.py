import pytest
from playwright.sync_api import expect

from tests.support.drawings import DIGITS, encode_image, render_photo

DROP_FILE = """bytes => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "photo.jpg"));
    document.body.dispatchEvent(new DragEvent("drop", {bubbles: true, cancelable: true, dataTransfer}));
}"""


@pytest.mark.parametrize(("bytes_or_size", "message"), [(list(b"%PDF-1.7"), "a PDF"), (25_000_001, "25 MB")])
def test_valid_picture_clears_previous_error(open_page, server_url, bytes_or_size, message):
    page = open_page(server_url)
    page.evaluate(DROP_FILE, bytes_or_size)
    expect(page.locator("#notice")).to_contain_text(message)
    page.evaluate(DROP_FILE, list(encode_image(render_photo(DIGITS[4]), "JPEG")))
    expect(page.get_by_role("status")).to_have_text("4")
    expect(page.locator("#notice")).to_be_empty()


@pytest.mark.parametrize(
    ("fragment", "message"), [("photo=42", "Choose the photo again"), ("strokes=[[[1,2],[3", "is incomplete")]
)
def test_link_whose_drawing_is_unavailable_shows_cause(open_page, server_url, fragment, message):
    expect(open_page(f"{server_url}/?strokes=[]#{fragment}").locator("#notice")).to_contain_text(message)
