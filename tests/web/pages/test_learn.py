import html
import json
import re
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.drawings import DIGITS
from webapp import NeuralNetwork
from webapp.explain.learning import notebook_source
from webapp.web.pages.learn.state import LearnState
from webapp.web.pages.learn.view import get_last_line

SEVEN = json.dumps(DIGITS[7], separators=(",", ":"))
NOTEBOOK_TEXT = notebook_source.NOTEBOOK_PATH.read_text("utf-8")


@pytest.fixture
def get_html(client):
    def get_html(status=200, **fields):
        response = client.get("/learn/figure" if status == 200 else "/learn", query_string=fields)
        assert response.status_code == status, fields
        return response.text

    return get_html


@pytest.fixture
def get_text(get_html):
    return lambda **fields: strip_tags(get_html(**fields))


@pytest.fixture
def edit_notebook(tmp_path, monkeypatch):
    def edit_notebook(pattern, replacement):
        assert re.search(pattern, NOTEBOOK_TEXT)
        (tmp_path / "notebook.py").write_text(re.sub(pattern, replacement, NOTEBOOK_TEXT), "utf-8")
        monkeypatch.setattr(notebook_source, "NOTEBOOK_PATH", tmp_path / "notebook.py")

    return edit_notebook


def strip_tags(page):
    without_inline = re.sub(r"</?(?:a|b|wbr)\b[^>]*>", "", page)
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", without_inline)).replace("−", "-").split())


def extract_query(page):
    return dict(parse_qsl(html.unescape(re.search('data-address="(.*?)"', page)[1])))


def test_each_line_is_highlighted_in_order_with_distinct_explanation(get_html):
    pages = [get_html(line=line) for line in range(1, 12)]
    highlighted = [strip_tags(re.search('aria-current="step">(.*?)</code>', page)[1]).split(" #")[0] for page in pages]
    source_lines = [row.split("  #")[0].strip() for row in NOTEBOOK_TEXT.splitlines()]
    assert highlighted == [line for line in source_lines if line in highlighted][:11]
    assert highlighted[-1].startswith("self.wih +=")
    assert len({re.search('role="status">(.*?)</p>', page, re.DOTALL)[1] for page in pages}) == 11


def test_outputs_match_network_and_appear_only_after_their_line(get_html):
    network = NeuralNetwork(3, 3, 3, 2, seed=7)
    inputs = [1.2, -0.5, 3.7]

    def get_outputs(line):
        return re.findall(r'aria-label="Output ([\d.]+)"', get_html(line=line, seed=7, rate=2, update=3))

    for _ in range(2):
        network.train(inputs, [0.8, 0.1, 0.6])
    assert get_outputs(5) == []
    assert get_outputs(6) == [f"{output:.2f}" for output in network.query(inputs)[:, 0]]
    network.train(inputs, [0.8, 0.1, 0.6])
    assert get_outputs(12) == get_outputs(999) == [f"{output:.2f}" for output in network.query(inputs)[:, 0]]


@pytest.mark.parametrize("fields", [{"line": 11}, {"line": 12}, {"view": "rule"}, {"view": "race"}])
def test_every_small_network_value_has_detail_panel(get_html, fields):
    value_ids = re.findall(r'data-go="open=(\w+\.\d+)"', get_html(**fields))
    assert len(value_ids) >= 10
    for value_id in value_ids:
        assert 'id="opened"' in get_html(**fields, open=value_id)


def test_long_sum_lists_largest_products_and_remainder(get_text):
    assert "778 smaller products" in get_text(view="digit", line=3, open="hidden_sums.4")


def test_first_digit_update_is_summarized(get_text):
    text = get_text(view="digit", line=12)
    assert "Output 5 went the wrong way, from 0.89 to 0.82. That output was high by luck. The hidden weights" in text
    assert "The total error still fell" in text
    assert "wrong way" not in get_text(view="digit", line=12, history="own.own")


def test_network_learns_drawn_digit_then_forgets_it(get_text):
    fields = {"view": "digit", "strokes": SEVEN, "line": 12}
    assert "say which digit it is" in get_text(**fields)
    assert "Draw a digit for" in get_text(**fields | {"strokes": "[]", "label": 3})
    assert "is now 2" in get_text(**fields, label=2, history="own.own.own.own.own")
    assert "forgetting your digit" in get_text(**fields, label=2, history="own.own.own.own.own.100")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "downhill on its curve"),
        ({}, "follows the true gradient"),
        ({"rate": 30}, "overshoot the bottom"),
        ({"rate": 100}, "the error gets worse"),
        ({"weight": 2}, "The book’s rule differs here"),
        ({"value": 30}, "hardly move"),
    ],
)
def test_loss_curve_description_matches_its_values(get_text, fields, expected):
    assert expected in get_text(view="rule", **fields)


def test_race_counts_one_move_per_weight_and_can_be_won(get_html):
    state = {"view": "race"}
    for weight, value in [(0, 1), (0, 4), (1, -4), (2, -4), (3, 4), (4, -4), (5, 4), (6, 4), (7, -4)]:
        state = extract_query(get_html(**state | {"weight": weight, "value": value}))
    assert state["moves"] == "8"
    assert "You beat the rule" in get_html(**state)
    assert "The rule was quicker" in get_html(**state | {"moves": 40})


def test_flipped_sign_changes_listing_values_arithmetic_and_explanation(get_text, edit_notebook):
    assert "0.80 - outputs 0.12 = 0.68" in get_text(line=7, open="errors.0")
    edit_notebook("targets - outputs", "outputs - targets")
    flipped = get_text(line=7, open="errors.0")
    assert "errors = outputs - targets" in flipped
    assert "outputs 0.12 - targets 0.80 = -0.68" in flipped
    assert "target minus the output" not in flipped
    assert "The total error went up" in get_text(line=12)
    assert "uphill" in get_text(view="rule") and "follows the true" not in get_text(view="rule")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_notebook_accepts_crlf_and_bom_but_not_utf16(get_text, tmp_path, monkeypatch, encoding):
    expected = get_text(line=7)
    (tmp_path / "notebook.py").write_text(NOTEBOOK_TEXT, encoding, newline="\r\n")
    monkeypatch.setattr(notebook_source, "NOTEBOOK_PATH", tmp_path / "notebook.py")
    assert get_text(line=7) == expected
    (tmp_path / "notebook.py").write_text(NOTEBOOK_TEXT, "utf-16")
    assert "notebook.py failed" in get_text(status=400)


def test_renamed_variable_keeps_its_quantity_and_explanation(get_text, edit_notebook):
    edit_notebook(r"\berrors\b", "miss")
    assert "miss = targets - outputs" in get_text(line=7)
    assert "target minus the output" in get_text(line=7) and "+0.68" in get_text(line=7)
    assert "backpropagation" in get_text(line=8)


def test_added_line_is_separate_step(get_text, edit_notebook):
    assert get_last_line(LearnState()) == 12
    edit_notebook("        rate = ", "        worst = abs(errors).max()\n        rate = ")
    assert "It gives: worst = 0.68" in get_text(line=9)
    assert "Total error 0.301" in get_text(line=13)
    assert get_last_line(LearnState()) == 13


def test_other_activation_function_is_not_described_as_sigmoid(get_text, edit_notebook):
    edit_notebook("= expit", "= np.tanh")
    text = get_text(line=4, open="hidden.2")
    assert "between 0 and 1" not in text and "1 / (1 + e" not in text
    assert "(-1.16) = -0.82" in text


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (r"self\.who \+=", "self.who -="),
        (r"self\.wih \+= ", "self.wih = self.wih + "),
        (r"self\.wih \+= .*", "pass"),
        (r"self\.wih @ inputs  #", "np.dot(\n            self.wih, inputs\n        )  #"),
        ("        output_sums =", "        hidden = hidden * 2\n        output_sums ="),
        ("        errors =", "        import math\n        for i in range(3):\n            j = 'x'\n        errors ="),
        ("        errors =", "        return\n        errors ="),
        ("        rate = ", "        a, b = errors[0], None\n        hidden = hidden.T.T; rate = "),
        (r"\bhidden\b", "h"),
        (r"\binputs\b", "x"),
        (r"errors = targets - outputs", "e = outputs - targets\n        errors = -e / 2"),
        (r"rng\.normal\(0, \w+\*\*-0.5,", "rng.normal(0, 0,"),
        (r'(?s)"""Learn from one example.*?\n\n    def ', "pass\n\n    def "),
    ],
)
def test_every_view_renders_after_edit(get_html, edit_notebook, pattern, replacement):
    edit_notebook(pattern, replacement)
    for line in range(16):
        for value_id in re.findall(r'data-go="open=(\w+\.1)"', get_html(line=line))[-2:]:
            get_html(line=line, open=value_id)
    for fields in (
        {"view": "rule"},
        {"view": "race", "moves": 3},
        *({"view": "digit", "line": n} for n in (3, 8, 11, 99)),
    ):
        get_html(**fields)


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        ("targets - outputs", "targets - - ", "SyntaxError"),
        ("targets - outputs", "target - outputs", "NameError: name 'target' is not defined"),
        (r"self\.who\.T @", "self.who @", "ValueError"),
        ("targets - outputs", "(targets - outputs) / 0", "grew without limit"),
        (r"\bwih\b", "first", "keep the class NeuralNetwork"),
    ],
)
def test_invalid_edit_reports_its_cause(get_text, edit_notebook, pattern, replacement, cause):
    edit_notebook(pattern, replacement)
    assert cause in get_text(status=400, line=12)


@pytest.mark.parametrize(
    "fields",
    [
        {"update": 501},
        {"rate": "nan"},
        {"view": "digit", "history": "1000.own"},
        {"view": "digit", "history": ".".join(["own"] * 101)},
        {"view": "digit", "strokes": "[1]"},
        {"view": "rule", "weights": "1,2"},
        {"view": "rule", "weight": 18},
        {"view": "race", "weight": 8},
        {"view": "race", "moves": 201},
    ],
)
def test_out_of_range_url_field_is_rejected(get_html, fields):
    get_html(status=400, **fields)


FIELDS = {
    "view": st.sampled_from(["small", "digit", "rule", "race"]),
    "line": st.integers(0, 13),
    "update": st.integers(1, 40),
    "seed": st.integers(0, 3),
    "rate": st.sampled_from([0.001, 3, 100]),
    "history": st.sampled_from(["own.own", "1", "own.10"]),
    "weight": st.integers(0, 7),
    "value": st.floats(-99, 99),
    "open": st.from_regex(r"(wih|who|loss|before|hidden|errors|rate|what)\.[0-9]{1,2}", fullmatch=True),
}


@given(st.fixed_dictionaries({}, optional=FIELDS))
def test_normalized_query_renders_same_view(get_html, fields):
    page = get_html(**fields)
    assert strip_tags(get_html(**extract_query(page))) == strip_tags(page)
