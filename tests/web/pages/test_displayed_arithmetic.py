"""A reader who recomputes the displayed numbers gets the displayed results, in every language."""

import html
import io
import re
from decimal import ROUND_HALF_UP, Decimal
from math import prod

import numpy as np
import pytest
from babel.numbers import parse_decimal
from hypothesis import given
from hypothesis import strategies as st

LANGUAGES = st.sampled_from(["en", "de", "es", "fr"])
NUMBER_PATTERN = r"[-−]?\d+[.,]\d+"


def parse_numbers(markup, language):
    text = html.unescape(re.sub(r"<code>.*?</code>|<[^>]+>", " ", markup))
    return [parse_decimal(number.replace("−", "-"), language) for number in re.findall(NUMBER_PATTERN, text)]


def find_markup(pattern, response):
    return re.findall(pattern, response.text, re.DOTALL)


def assert_product_matches(factors, product):
    assert prod(factors).quantize(product, ROUND_HALF_UP) == product, factors


def assert_card_is_consistent(response, language, term_count):
    rows = [parse_numbers(row, language) for row in find_markup(r"<tr><td>.*?</tr>", response)]
    assert len(rows) == term_count
    for *factors, product in rows:
        assert_product_matches(factors, product)
    (sentence,) = find_markup(r'<p class="neuron-sum">.*?</p>', response)
    products_total, *bias_and_total, _output = parse_numbers(sentence, language)
    if rows:
        assert sum(row[-1] for row in rows) == products_total
    if bias_and_total:
        bias, total = bias_and_total
        assert products_total + bias == total


@given(
    levels=st.lists(st.sampled_from([0, 1, 0.37, 0.85]), min_size=4, max_size=4),
    hidden_size=st.sampled_from([3, 12]),
    layer=st.integers(1, 2),
    index=st.integers(0, 13),
    language=LANGUAGES,
)
def test_bits_card_products_and_sum_match(client, levels, hidden_size, layer, index, language):
    neuron = f"1.{index % hidden_size}" if layer == 1 else f"2.{index}"
    query = {"level": ",".join(map(str, levels)), "hidden": hidden_size, "neuron": neuron, "lang": language}
    response = client.get("/bits", query_string=query)
    assert_card_is_consistent(response, language, term_count=4 if layer == 1 else hidden_size)


@pytest.fixture
def small_model_name(client):
    """A model with 9 hidden neurons, few enough for an output neuron's card to list its terms."""
    rng = np.random.default_rng(0)
    file = io.BytesIO()
    np.savez(file, wih=rng.normal(0, 0.1, (9, 784)), who=rng.normal(0, 2, (10, 9)))
    assert client.post("/models/load", data={"file": (io.BytesIO(file.getvalue()), "small.npz")}).status_code == 200
    return "small"


@given(sample=st.integers(0, 9999), layer=st.integers(1, 2), index=st.integers(0, 8), language=LANGUAGES)
def test_draw_card_products_and_sum_match(client, small_model_name, sample, layer, index, language):
    response = client.get(f"/?model={small_model_name}&sample=test-{sample}&neuron={layer}.{index}&lang={language}")
    assert_card_is_consistent(response, language, term_count=0 if layer == 1 else 9)


@given(
    view=st.sampled_from(["small", "digit"]),
    quantity=st.sampled_from(["hidden_sums", "output_sums", "errors", "hidden_errors", "who", "wih"]),
    index=st.integers(0, 2),
    seed=st.integers(0, 9),
    language=LANGUAGES,
)
def test_learn_products_and_sum_match(client, view, quantity, index, seed, language):
    query = {"view": view, "line": 11, "open": f"{quantity}.{index}", "seed": seed, "lang": language}
    response = client.get("/learn/figure", query_string=query)
    factors = []
    running_total = Decimal(0)
    *rows, (_, total_markup) = find_markup(r'<tr class="(factor|term-row|total)">(.*?)</tr>', response)
    for row_class, markup in rows:
        factors += parse_numbers(markup, language)
        if row_class == "term-row":
            product = factors.pop()
            if factors:
                assert_product_matches(factors, product)
            running_total += -product if markup.lstrip().startswith("<td>−</td>") else product
            factors = []
    assert [running_total] == parse_numbers(total_markup, language)
