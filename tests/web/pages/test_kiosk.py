import io
import json
import re
import shutil
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.drawings import DIGITS
from tests.support.pages import extract_image, extract_match, extract_text
from webapp.models.store import BUNDLED_MODEL_DIRECTORY
from webapp.web.app import build_app
from webapp.web.server_options import ServerOptions

THREE = json.dumps(DIGITS[3])
STEPS = "invite", "draw", "inside", "learn"


@pytest.fixture
def app(data_dir):
    (data_dir / "models").mkdir(parents=True)
    shutil.copy(BUNDLED_MODEL_DIRECTORY / "classic.npz", data_dir / "models" / "private.npz")
    app = build_app(ServerOptions(data_dir=data_dir, kiosk=True))
    app.testing = True
    with closing(app.extensions["glassnet"]):
        yield app


def post_screen(client, **fields):
    return client.post("/kiosk", data=fields)


def read_directory(directory):
    return {path: path.is_file() and path.read_bytes() for path in directory.rglob("*")}


def test_non_kiosk_routes_are_forbidden_including_new_ones(app, data_dir):
    app.add_url_rule("/added-later", "added_later", lambda: "open", methods=["GET", "POST", "DELETE"])
    client = app.test_client()
    before = read_directory(data_dir)
    allowed = set()
    rules = [rule for rule in app.url_map.iter_rules() if rule.endpoint != "static"]
    assert len(rules) > 40
    for rule in rules:
        # Each URL variable becomes its first `any` choice, or else 1.
        path = re.sub(r"<(?:any\(\W*(\w+))?[^>]*>", lambda part: part[1] or "1", rule.rule)
        assert app.url_map.bind("localhost").test(path, min(rule.methods)), rule
        for method in rule.methods - {"OPTIONS", "HEAD"}:
            for headers in {}, {"HX-Request": "true"}:
                response = client.open(path, method=method, headers=headers, data={"confirm": "yes", "name": "private"})
                if response.status_code == 403:
                    assert "running as a kiosk" in response.text and "<a " not in response.text, path
                else:
                    allowed.add((method, path))
    assert allowed == {("GET", "/"), ("POST", "/kiosk")}
    assert read_directory(data_dir) == before


def test_error_page_redirects_to_start(client):
    assert extract_match(r'http-equiv="refresh" content="\d+; url=(.*?)"', client.get("/train")) == "/"


def test_file_upload_is_forbidden(client):
    assert post_screen(client, step="draw", image=(io.BytesIO(b"a picture"), "3.png")).status_code == 403


def test_kiosk_routes_exist_only_in_kiosk_mode(room_app):
    assert not [rule for rule in room_app.url_map.iter_rules() if "kiosk" in rule.endpoint]


def test_visit_writes_no_files_or_cookies_and_has_no_links(client, data_dir):
    before = read_directory(data_dir)
    responses = [client.get("/?lang=en"), post_screen(client, step="learn", strokes=THREE)]
    responses += [post_screen(client, step=step, strokes=THREE, label=3, history="own.100") for step in STEPS]
    for response in responses:
        assert response.status_code == 200
        assert "Set-Cookie" not in response.headers
        assert not any(markup in response.text for markup in ("<a ", 'type="file"', "<select", "<iframe"))
    assert read_directory(data_dir) == before


def test_model_field_is_ignored(client):
    response = post_screen(client, step="inside", strokes=THREE, model="private")
    assert "private" not in response.text and "convolutional" in response.text


def test_example_strokes_are_unique_within_canvas_and_mostly_recognized(client):
    examples = [extract_match("data-example='(.*?)'", post_screen(client, step="draw")) for _ in range(20)]
    assert len(set(examples)) == 20
    assert all(
        0 < value < 1000 for strokes in examples for stroke in json.loads(strokes) for x in stroke for value in x
    )
    assert sum("answer sure" in post_screen(client, strokes=strokes).text for strokes in examples) >= 15


def test_network_learns_user_digit_then_mnist_digits(client):
    def train(history):
        return post_screen(client, step="learn", strokes=THREE, label=3, history=history)

    untrained = train("")
    after_user_digit = train("own")
    after_mnist = train("own.100.100")
    assert "knows nothing" in extract_text(untrained) and extract_match('id="guess".*?>(.)', untrained) != "3"
    assert (
        "from 1 example " in extract_text(after_user_digit)
        and extract_match('id="guess".*?>(.)', after_user_digit) == "3"
    )
    assert "from 201 examples" in extract_text(after_mnist)
    assert (
        int(extract_match(r"<b>(\d+) of 100", after_user_digit))
        < 25
        < 55
        < int(extract_match(r"<b>(\d+) of 100", after_mnist))
    )
    assert extract_image('id="learning"', untrained).std() < extract_image('id="learning"', after_user_digit).std()
    assert extract_match('id="teach-others"(.*?)>', train("own" + ".100" * 9)).endswith("disabled")


def test_learn_step_with_blank_canvas_shows_draw_screen(client):
    assert "Draw a digit from 0 to 9" in extract_text(post_screen(client, step="learn", label=3, history="own"))


@given(
    st.fixed_dictionaries(
        {
            "step": st.sampled_from([*STEPS, "", "label", "../base"]),
            "strokes": st.sampled_from([THREE, "", "[[]]", "[[[1,1]]]", "{"]),
            "label": st.sampled_from(["", " ", "0", "9", "10", "x"]),
            "history": st.sampled_from(["", " ", "own", "1", "1.own", "None", "5000"]),
        }
    )
)
def test_any_form_returns_200_or_400(client, fields):
    assert post_screen(client, **fields).status_code in (200, 400)
