from decimal import ROUND_HALF_UP

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webapp.web.figures.rounding import round_to_total, round_weighted_sum


@given(st.lists(st.floats(-20, 20) | st.just(0.0), min_size=1, max_size=12))
def test_rounded_terms_add_up_and_stay_close(terms):
    rounded = round_to_total(terms, round(sum(terms), 2))
    assert sum(rounded) == pytest.approx(round(sum(terms), 2))
    assert rounded == pytest.approx(terms, abs=0.0101)
    assert all(shown == 0 for shown, term in zip(rounded, terms, strict=True) if term == 0)


@given(st.lists(st.tuples(st.floats(0, 20), st.floats(-20, 20)), min_size=1, max_size=12), st.floats(-20, 20))
def test_weighted_sum_is_exact_as_displayed_and_close_to_true_total(pairs, bias):
    inputs, weights = zip(*pairs, strict=True)
    total = sum(value * weight for value, weight in pairs) + bias
    result = round_weighted_sum(inputs, weights, bias, total)
    for term in result.terms:
        assert (term.input * term.weight).quantize(term.product, ROUND_HALF_UP) == term.product
    assert sum(term.product for term in result.terms) + result.bias == result.total
    assert float(result.total) == pytest.approx(total, abs=0.005)
