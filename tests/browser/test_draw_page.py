import json
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.browsers import draw_strokes, to_page_coordinates
from tests.support.drawings import DIGITS, encode_image, render_painting, render_photo, transform_strokes

DISPATCH_FILE_EVENT = """([type, bytes]) => {
    const files = new DataTransfer();
    files.items.add(new File([new Uint8Array(bytes)], "photo.jpg"));
    const options = {bubbles: true, cancelable: true, dataTransfer: files, clipboardData: files};
    document.body.dispatchEvent(type === "drop" ? new DragEvent(type, options) : new ClipboardEvent(type, options));
}"""


def upload_picture(page, data, button="Picture"):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    assert chooser.value.element.get_attribute("capture") == ("environment" if button == "Camera" else None)
    chooser.value.set_files({"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": data})


@pytest.mark.parametrize("method", ["choose", "drop", "paste"])
def test_uploaded_picture_is_classified(open_page, server_url, method):
    page = open_page(server_url)
    photo = encode_image(render_photo(DIGITS[4]), "JPEG")
    upload_picture(page, photo) if method == "choose" else page.evaluate(DISPATCH_FILE_EVENT, [method, list(photo)])
    expect(page.get_by_role("status")).to_have_text("4")
    draw_strokes(page, DIGITS[2])
    expect(page.get_by_role("status")).to_have_text("2")


def test_phone_camera_upload(open_page, server_url):
    page = open_page(server_url, phone=True)
    upload_picture(page, encode_image(render_photo(DIGITS[8]), "JPEG"), "Camera")
    expect(page.get_by_role("status")).to_have_text("8")


def test_invalid_picture_shows_cause_and_preserves_drawing(open_page, server_url):
    page = open_page(server_url)
    draw_strokes(page, DIGITS[6])
    blank = encode_image(Image.new("RGB", (300, 200), "white"))
    for data, expected_message in (b"%PDF-1.7", "a PDF"), (blank, "No writing"):
        upload_picture(page, data)
        expect(page.get_by_role("alert")).to_contain_text(expected_message)
    page.evaluate(DISPATCH_FILE_EVENT, ["drop", 25_000_001])
    expect(page.get_by_role("alert")).to_contain_text("25 MB")
    expect(page.get_by_role("status")).to_have_text("6")


def test_pixel_picker_and_centering_switch(open_page, server_url):
    page = open_page(f"{server_url}/?model=classic")
    draw_strokes(page, transform_strokes(DIGITS[7], 0.5))
    expect(page.get_by_role("status")).to_have_text("7")
    page.get_by_role("slider", name="Pixel").hover(position={"x": 8, "y": 8})
    expect(page.locator(".readout")).to_contain_text("Row 1, column 1 grey 0 → input 0.01")
    page.get_by_role("slider", name="Pixel").press("ArrowDown")
    expect(page.locator(".readout")).to_contain_text("Row 2, column 1")
    page.get_by_role("switch").click()
    expect(page.get_by_role("status")).not_to_have_text("7")
    page.get_by_role("button", name="Not centred").click()
    expect(page.get_by_role("status")).to_have_text("7")
    expect(page.get_by_role("switch")).to_be_checked()


def test_failed_upload_is_retried(open_page, server_url):
    page = open_page(server_url)
    page.route("**/picture", lambda route: route.abort(), times=1)
    upload_picture(page, encode_image(render_photo(DIGITS[5]), "JPEG"))
    expect(page.get_by_text("Reading the picture")).to_be_visible()
    expect(page.get_by_role("status")).to_have_text("5")
    expect(page.get_by_text("Reading the picture")).to_be_hidden()


def test_reload_back_and_link_restore_state(open_page, server_url):
    page = open_page(server_url)
    draw_strokes(page, DIGITS[4])
    page.get_by_label("Way in").check()
    page.get_by_role("slider", name="Pixel").press("Enter")
    expect(page).to_have_url(re.compile(r"view=way-in&pixel=0&strokes=\[\[\["))
    strokes = page.input_value("[name=strokes]")

    def expect_restored_state(tab):
        expect(tab.get_by_role("status")).to_have_text("4")
        expect(tab.get_by_label("Way in")).to_be_checked()
        expect(tab.locator(".readout")).to_contain_text("Row 0, column 0")
        assert tab.input_value("[name=strokes]") == strokes

    page.reload()
    expect_restored_state(page)
    page.get_by_role("link", name="Data", exact=True).click()
    page.wait_for_url("**/data")
    page.go_back()
    expect_restored_state(page)
    expect_restored_state(open_page(page.url))
    page.get_by_role("button", name="Clear").click()
    page.wait_for_url(lambda current_url: "[[[" not in current_url)
    page.reload()
    expect(page.get_by_role("status")).to_have_text("Empty")


def test_long_drawing_is_stored_in_url_fragment(open_page, server_url):
    long_strokes = json.dumps([transform_strokes(DIGITS[7], 10)[0]] * 2000, separators=(",", ":"))
    page = open_page(f"{server_url}/?model=classic#strokes={long_strokes}")
    expect(page.get_by_role("status")).to_have_text("7")
    draw_strokes(page, [[[40, 52], [72, 52]]])
    assert len(page.evaluate("location.search")) < 100
    other_page = open_page(page.evaluate("location.href"))
    expect(other_page.get_by_role("status")).to_have_text("7")
    assert len(json.loads(other_page.input_value("[name=strokes]"))) == 2001


@pytest.mark.parametrize("image_format", ["JPEG", "TIFF"])
def test_photo_is_restored_after_reload_and_back(open_page, server_url, image_format):
    page = open_page(server_url)
    upload_picture(page, encode_image(render_painting(DIGITS[2]), image_format))
    expect(page.get_by_role("status")).to_have_text("2")
    page.wait_for_url(re.compile("#photo="))
    page.reload()
    expect(page.get_by_role("status")).to_have_text("2")
    page.goto(f"{server_url}/bits")
    page.go_back()
    expect(page.get_by_role("status")).to_have_text("2")
    page.wait_for_function("() => document.querySelector('canvas').getContext('2d').getImageData(9, 9, 1, 1).data[3]")


def test_keyboard_selects_and_ablates_neuron(open_page, server_url):
    page = open_page(f"{server_url}/?model=classic&sample=test-0")
    page.get_by_role("button", name="100 neurons").press("Enter")
    expect(page.get_by_role("slider", name="Layer 1")).to_be_focused()
    for key in "Enter", "ArrowRight":
        page.keyboard.press(key)
    expect(page.locator(".neuron h3")).to_have_text("Neuron 1")
    page.get_by_role("button", name="Switch off").press("Enter")
    expect(page.get_by_role("button", name="Switch on")).to_be_focused()
    expect(page).to_have_url(f"{server_url}/?model=classic&sample=test-0&layer=1&neuron=1.1&off=1.1")
    expect(open_page(page.url).get_by_text("1 neuron off")).to_be_visible()
    page.get_by_label("Model").select_option("convnet")
    expect(page.get_by_text("32 maps", exact=True)).to_be_visible()
    expect(page.get_by_text("neuron off")).to_be_hidden()


def test_escape_closes_card_and_preserves_drawing(open_page, server_url):
    page = open_page(server_url)
    draw_strokes(page, DIGITS[9])
    page.get_by_role("button", name="Output 9").click()
    expect(page.locator("#card")).to_be_visible()
    for _ in range(2):
        page.keyboard.press("Escape")
    expect(page.locator("#card")).to_be_hidden()
    expect(page.get_by_role("status")).to_have_text("9")


def test_shortcuts_do_not_change_focused_select(open_page, server_url):
    page = open_page(f"{server_url}/?sample=test-0")
    page.get_by_label("Model").press("c")
    expect(page.get_by_role("status")).to_have_text("Empty")
    expect(page.get_by_label("Model")).to_have_value("convnet")


def test_ablation_is_visible_and_undoable_on_phone(open_page, server_url):
    page = open_page(
        f"{server_url}/?model=classic&sample=test-0&off={','.join(f'1.{index}' for index in range(100))}", True
    )
    expect(page.get_by_role("status")).not_to_have_text("7")
    expect(page.get_by_role("button", name="100 neurons off")).to_be_in_viewport()
    page.get_by_role("button", name="100 neurons off").tap()
    expect(page.get_by_role("status")).to_have_text("7")


def test_deleted_model_falls_back_to_default(open_page, server_url):
    page = open_page(server_url)
    page.request.post(f"{server_url}/models/save", form={"model": "classic", "name": "Two  spaces"})
    page.goto(f"{server_url}/?model=Two++spaces&neuron=1.99")
    draw_strokes(page, DIGITS[0])
    expect(page.get_by_role("status")).to_have_text("0")
    expect(page.get_by_text("has gone")).to_be_hidden()
    page.request.post(f"{server_url}/models/delete", form={"model": "Two  spaces"})
    page.keyboard.press("c")
    expect(page.get_by_label("Model")).to_have_value("convnet")
    draw_strokes(page, DIGITS[8])
    expect(page.get_by_role("status")).to_have_text("8")
    expect(page.get_by_text("has gone, so convnet answers")).to_be_visible()


def test_guest_requests_prediction_only_at_stroke_end(open_page, room_server):
    page = open_page(room_server.join)
    page.goto(room_server.url)
    requests = []
    page.on("request", lambda request: request.url.endswith("/prediction") and requests.append(request))
    page.mouse.move(*to_page_coordinates(page, [50, 10]))
    page.mouse.down()
    page.mouse.move(*to_page_coordinates(page, [50, 90]), steps=10)
    page.wait_for_function("() => JSON.parse(exhibit.elements.strokes.value)[0].length > 10")
    assert not requests
    page.mouse.up()
    expect(page.get_by_role("status")).to_have_text("1")
    assert len(requests) == 1
