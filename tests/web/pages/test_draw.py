import io
import json
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from flask import get_template_attribute
from hypothesis import given
from hypothesis import strategies as st

from tests.support.drawings import DIGITS, encode_image, render_photo, transform_strokes
from tests.support.pages import extract_image, extract_match, extract_text
from webapp.datasets.dataset import to_inputs
from webapp.datasets.mnist import load_mnist
from webapp.models import model_file
from webapp.models.model import Model
from webapp.models.prediction import Prediction
from webapp.models.store import ModelStore, load_bundled_model
from webapp.network.network import from_notebook_weights

TABS = ("network", "way-in", "why", "imagine", "closed")
NUMBER = r"(-?\d+\.\d\d)"


def extract_verdict(response):
    return extract_match(r'role="status"[^>]*>([^<]*)', response)


def extract_bar_values(response):
    return re.findall(r"<span>(\d\.\d\d)</span></li>", response.text)


def build_random_model(classes, hidden_size):
    rng = np.random.default_rng(0)
    return Model(
        from_notebook_weights(rng.normal(0, 0.1, (hidden_size, 784)), rng.normal(0, 0.3, (len(classes), hidden_size))),
        classes,
    )


def test_first_visit_shows_the_example_prediction(client):
    assert extract_verdict(client.get("/")) == extract_verdict(client.get("/?lang=en")) == "3"
    assert extract_verdict(client.get("/?view=closed")) == "Empty"
    assert client.get("/?play").location == "/play"


def test_page_matches_the_forward_pass(client):
    pixels = load_mnist("test").images[8]
    network = load_bundled_model("classic").network
    inputs, sums, hidden, _, outputs = (batch[0] for batch in network.compute_activations(to_inputs(pixels[None])))
    page = client.get("/?model=classic&sample=test-8&neuron=1.37&pixel=300")
    np.testing.assert_array_equal(extract_image('id="seen-image"', page).ravel(), pixels)
    assert f"grey {pixels[300]} → input {inputs[300]:.2f}" in extract_text(page)
    assert extract_bar_values(page) == [f"{output:.2f}" for output in outputs]
    assert f"add up to {sums[37]:z.2f}. The activation function makes that {hidden[37]:.2f}" in extract_text(page)
    node_opacities = dict(re.findall(r'aria-label="Neuron (\d+)".*?fill-opacity="([^"]+)"', page.text, re.DOTALL))
    assert "37" in node_opacities
    assert list(map(float, node_opacities.values())) == pytest.approx(
        hidden[list(map(int, node_opacities))], abs=0.0051
    )
    weights = extract_image("""<img(?=[^>]*alt="The neuron(?:'|&#39;)s weights")""", page)
    assert np.corrcoef(weights.ravel(), network.parameters[0][:, 37])[0, 1] > 0.98


def test_feature_map_matches_the_convolution_output(client):
    first_layer = load_bundled_model("convnet").network.trainable_layers[0]
    maps = first_layer.forward(to_inputs(load_mnist("test").images[0]).reshape(1, 28, 28, 1))[0].clip(min=0)
    page = client.get("/?sample=test-0")
    number = int(extract_match(r'aria-label="Map (\d+)"', page))
    assert np.corrcoef(extract_image('class="feature-map-image"', page).ravel(), maps[..., number].ravel())[0, 1] > 0.99


def test_corner_digit_is_misclassified_without_centering(client):
    fields = {"strokes": json.dumps(transform_strokes(DIGITS[3], 4)), "model": "classic"}
    assert extract_verdict(client.post("/prediction", data=fields)) == "3"
    assert extract_verdict(client.post("/prediction", data=fields | {"centre": "off"})) != "3"


def test_picture_input_matches_the_api(client):
    photo = encode_image(render_photo(DIGITS[6], rules=7), "JPEG")
    ink = extract_match('value="([^"]+)', client.post("/picture", data={"image": (io.BytesIO(photo), "6.jpg")}))
    inputs = client.post("/api/digits?input=1", data={"image": (io.BytesIO(photo), "6.jpg")}).json["input"]
    shown = extract_image('id="seen-image"', client.post("/prediction", data={"picture": ink}))
    np.testing.assert_allclose(to_inputs(shown.ravel()), inputs, atol=1e-5)


@given(st.integers(0, 9999), st.integers(1, 5), st.integers(0, 23))
def test_neuron_card_products_and_bias_sum_to_total(client, row, layer, number):
    page = extract_text(client.get(f"/?sample=test-{row}&neuron={layer}.{number}"))
    products, bias, total = map(float, re.search(rf"Products {NUMBER} \+ bias {NUMBER} = {NUMBER}", page).groups())
    assert products + bias == pytest.approx(total)


@pytest.mark.parametrize("input_query", ["strokes=[]", "sample=test-3"])
def test_output_neuron_card_matches_its_bar(client, input_query):
    for number in range(10):
        page = client.get(f"/?model=classic&{input_query}&neuron=2.{number}")
        assert extract_match('id="neuron-output">([^<]+)', page) == extract_bar_values(page)[number]


def test_attribution_table_sums_and_baseline_margin_is_constant(client):
    baseline_margins = {}
    for row in np.flatnonzero(load_mnist("test").labels == 9)[:14]:
        page = extract_text(client.get(f"/?view=why&sample=test-{row}"))
        table = rf"blank paper{NUMBER} Ink for 9{NUMBER} Ink for (\d){NUMBER} Lead of 9 over \d{NUMBER}"
        baseline, positive, runner_up, negative, margin = map(float, re.search(table, page).groups())
        assert baseline + positive + negative == pytest.approx(margin)
        baseline_margins.setdefault(runner_up, []).append(baseline)
    assert max(map(len, baseline_margins.values())) > 1
    assert all(len(set(margins)) == 1 for margins in baseline_margins.values())


@pytest.mark.parametrize(
    ("strokes", "answer"),
    [
        ([[[100, 500], [900, 510]]], "not a digit"),
        (DIGITS[3] + transform_strokes(DIGITS[0], x=70), "more than one digit"),
    ],
)
def test_rule_override_is_explained(client, strokes, answer):
    page = client.post("/prediction", data={"model": "classic", "view": "why", "strokes": json.dumps(strokes)})
    assert extract_verdict(page) == answer
    assert "A rule overrode the network" in extract_text(page)
    assert not re.search(r"Why \d|strongest output wins", extract_text(page))


@pytest.mark.parametrize(("top_output", "reason"), [(0.9, "A rule overrode"), (0.2, "No output is far enough ahead")])
def test_unsure_verdict_names_its_cause(app, top_output, reason):
    prediction = Prediction(
        load_bundled_model("classic"), "unsure", [top_output] + [0.1] * 9, best_index=0, runner_up_index=1
    )
    with app.test_request_context():
        assert reason in get_template_attribute("components/prediction.html", "render_prediction_card")(prediction)


def test_only_test_samples_are_described_as_held_out(client):
    assert "kept out of training" in extract_text(client.get("/?sample=test-5"))
    assert "kept out of training" not in extract_text(client.get("/?sample=train-5"))


def test_maximization_tab_says_that_it_ignores_ablation(client):
    assert "every neuron switched on" in extract_text(client.get("/?model=classic&view=imagine&off=1.3"))


@pytest.mark.parametrize(("class_count", "hidden_size"), [(2, 1), (6, 10), (60, 100), (400, 3000)])
def test_every_tab_renders_for_any_class_count(client, data_dir, class_count, hidden_size):
    classes = ("<i>बिल्ली 100%", *(f"thing {number}" for number in range(1, class_count)))
    ModelStore(data_dir).save("own", build_random_model(classes, hidden_size))
    fields = {"model": "own", "strokes": json.dumps(transform_strokes(DIGITS[4], 10))}
    for extra_fields in *({"view": tab} for tab in TABS), {"layer": 1, "neuron": f"1.{hidden_size - 1}"}, {"layer": 2}:
        page = client.post("/prediction", data=fields | extra_fields)
        assert (page.status_code, "thing" in extract_text(page), "<i>" in page.text) == (200, True, False)
        assert "digit" not in extract_text(page)
        assert len(page.data) < 60_000
    assert f"Output {classes[0]}" in extract_text(client.post("/prediction", data=fields | {"neuron": "2.0"}))
    last_page = client.post("/prediction", data=fields | {"view": "imagine", "page": 99})
    assert f"{classes[-1]}</figcaption>" in last_page.text


def test_concurrent_maximization_requests_agree_and_follow_a_replaced_model(app, client):
    def request_pictures(_=None):
        response = app.test_client().get("/?view=imagine&model=pets")
        assert response.status_code == 200
        return re.findall(r'<figure[^>]*>\s*<img[^>]*src="([^"]+)"', response.text)

    def upload_model(hidden_size):
        file = io.BytesIO(model_file.to_bytes(build_random_model(("cat", "dog"), hidden_size)))
        assert client.post("/models/load", data={"file": (file, "pets.npz")}).status_code == 200

    upload_model(20)
    with ThreadPoolExecutor(8) as executor:
        first, *others = executor.map(request_pictures, range(8))
    assert (len(first), others) == (2, [first] * 7)
    client.post("/models/delete", data={"model": "pets"})
    upload_model(30)
    replaced = request_pictures()
    assert len(replaced) == 2 and not set(replaced) & set(first)


def test_guest_gets_default_model_and_notice_for_unshared_model(visitor, data_dir):
    ModelStore(data_dir).save("last year", build_random_model(("secret", "other"), 5))
    guest = visitor("guest")
    assert "last year" not in guest.get("/").text
    page = guest.get("/?model=last+year&sample=test-0&neuron=2.1")
    assert (extract_verdict(page), "has gone" in extract_text(page), "secret" in page.text) == ("7", True, False)
