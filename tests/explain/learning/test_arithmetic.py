from decimal import ROUND_HALF_UP
from math import exp, prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webapp import NeuralNetwork
from webapp.explain.learning.arithmetic import Sum, expand_arithmetic
from webapp.explain.learning.notebook_source import load_notebook_source
from webapp.explain.learning.tracing import trace_update


@given(st.tuples(*[st.integers(1, 9)] * 3), st.floats(0.001, 100), st.integers(0, 9999))
def test_trace_matches_train_and_rounded_arithmetic_adds_up(sizes, learning_rate, seed):
    source = load_notebook_source()
    rng = np.random.default_rng(seed)
    inputs = 3 * rng.normal(size=sizes[0])
    targets = rng.random(sizes[2])
    trace = trace_update(source, source.network_class(*sizes, learning_rate, seed), inputs, targets)
    reference = NeuralNetwork(*sizes, learning_rate, seed)
    assert (trace.network_before.wih == reference.wih).all()
    reference.train(inputs, targets)
    assert (trace.network_after.wih == reference.wih).all() and (trace.network_after.who == reference.who).all()
    assert trace.matches_book

    for line in trace.lines:
        if line.quantity in ("inputs", "targets", "rate"):
            continue
        index = int(rng.integers(line.value.size))
        arithmetic = expand_arithmetic(line, index)
        tolerance = 0.5000001 * 10 ** arithmetic.total.as_tuple().exponent
        assert float(arithmetic.total) == pytest.approx(line.value.flat[index], abs=tolerance)
        if isinstance(arithmetic, Sum):
            for term in arithmetic.terms:
                exact = prod(factor.value for factor in term.factors)
                assert exact.quantize(term.product, ROUND_HALF_UP) == term.product
            products = [term.sign * term.product for term in arithmetic.terms]
            assert sum(products) + arithmetic.remainder == arithmetic.total
        else:
            assert 1 / (1 + exp(-arithmetic.argument)) == pytest.approx(float(arithmetic.total), abs=tolerance)
