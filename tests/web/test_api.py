import io
from dataclasses import replace

import numpy as np
import pytest

from tests.support.drawings import DIGITS, encode_image, render_painting
from webapp.datasets.bits import STANDARD_TABLE
from webapp.datasets.mnist import load_mnist
from webapp.models.store import load_bundled_model


def test_digits_endpoint_accepts_strokes_pixels_and_images(client):
    answer = client.post("/api/digits", json={"strokes": DIGITS[3]}).json
    assert [answer[key] for key in ("status", "digit", "best", "label")] == ["digit", 3, 3, "3"]
    assert (answer["classes"], len(answer["scores"])) == (list("0123456789"), 10)
    assert (
        client.post(
            "/api/digits", data={"image": (io.BytesIO(encode_image(render_painting(DIGITS[8]))), "8.png")}
        ).json["digit"]
        == 8
    )
    assert client.post("/api/digits", json={"strokes": []}).json["best"] is None

    pixels = load_mnist("test").images[0]
    answer = client.post("/api/digits?model=classic&input=1", json={"pixels": pixels.tolist()}).json
    np.testing.assert_allclose(answer["input"], pixels / 255 * 0.98 + 0.01, atol=1e-6)
    assert (min(answer["input"]), max(answer["input"])) == (0.01, 0.99)
    assert answer["scores"] == load_bundled_model("classic").compute_outputs(pixels[None])[0].tolist()


def test_custom_class_names_are_returned(app, client):
    names = ("null", "eins", "zwei", "<b>drei</b>", "vier", "fünf", "sechs", "sieben", "acht", "neun")
    app.extensions["glassnet"].models.save("words", replace(load_bundled_model("classic"), classes=names))
    answer = client.post("/api/digits?model=words", json={"strokes": DIGITS[3]}).json
    assert (answer["label"], answer["classes"], answer["digit"]) == ("<b>drei</b>", list(names), None)


INVALID_BODIES = [
    ("{", "not valid JSON"),
    (b"\xff\xfe\x00", "not valid JSON"),
    ("[" * 99_999, "not valid JSON"),
    ("[]", "either"),
    ('{"strokes": [], "pixels": []}', "either"),
    ('{"strokes": [[1, 2]]}', "list of strokes"),
    ('{"strokes": [[[1, 2, 3]]]}', "list of strokes"),
    ('{"strokes": [[["1", 2]]]}', "must be numbers"),
    ('{"strokes": [[[true, 2]]]}', "must be numbers"),
    ('{"strokes": [[[NaN, 2]]]}', "finite"),
    ('{"strokes": [[[1e300, 2]]]}', "finite"),
    ('{"strokes": [[[1' + "0" * 400 + ", 2]]]}", "finite"),
    ('{"strokes": [[' + "[1,2]," * 20_000 + "[1,2]]]}", "20,000"),
    ('{"strokes": [[' + "[1,2]," * 900_000 + "[1,2]]]}", "20,000"),
    ('{"pixels": [1, 2]}', "784"),
    ('{"pixels": [' + "0," * 783 + "256]}", "0 to 255"),
]


@pytest.mark.parametrize(("body", "cause"), INVALID_BODIES, ids=range(len(INVALID_BODIES)))
def test_bad_input_names_its_cause(client, body, cause):
    response = client.post("/api/digits", data=body, content_type="application/json")
    assert response.status_code in (400, 413)
    assert cause in response.json["error"]


def test_request_errors_are_json(client):
    for response, cause in [
        (client.post("/api/digits?model=../x", json={"strokes": []}), "Choose from: convnet, classic"),
        (client.post("/api/digits", data={"file": (io.BytesIO(b"x"), "x.png")}), "'image'"),
        (client.get("/api/digits"), "does not answer that kind of request"),
        (client.get("/api/bits/102"), "four bits"),
    ]:
        assert 400 <= response.status_code < 500
        assert cause in response.json["error"]


def test_each_training_pattern_is_classified_correctly(client):
    for number, pattern in enumerate(STANDARD_TABLE):
        answer = client.get(f"/api/bits/{pattern}").json
        assert (answer["class"], answer["taught"], len(answer["outputs"])) == (number, True, 14)
        assert answer["outputs"][number] >= 0.9
    for pattern in "0000", "0001":
        answer = client.get(f"/api/bits/{pattern}").json
        assert (answer["class"], answer["taught"]) == (np.argmax(answer["outputs"]), False)
