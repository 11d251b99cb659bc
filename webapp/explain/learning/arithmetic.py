"""Expand one element of a traced line's value into its arithmetic, rounded so that the displayed numbers add up."""

import ast
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from math import floor, log10, prod
from typing import NamedTuple

import numpy as np

from webapp.explain.learning.tracing import WEIGHT_MATRICES, TracedLine, evaluate_expression, is_sigmoid

# A longer sum lists only its largest products.
MAX_TERMS = 6


class Factor(NamedTuple):
    code: str
    value: Decimal


class Term(NamedTuple):
    factors: list[Factor]
    sign: int = 1
    # The rounded product of `factors`, without `sign`. `round_sum` sets it.
    product: Decimal = Decimal(0)


class Sum(NamedTuple):
    """The signed products of `terms`, plus `remainder`, are exactly `total`."""

    terms: list[Term]
    total: Decimal
    # The sum of the omitted terms or, if `omitted_count` is 0, the rounding error.
    remainder: Decimal
    omitted_count: int


class Call(NamedTuple):
    """A call of a unary function, such as the activation function."""

    code: str
    argument: Decimal
    total: Decimal
    is_sigmoid: bool


def expand_arithmetic(line: TracedLine, flat_index: int) -> Sum | Call | None:
    """Expand `line.value.flat[flat_index]`. Return None unless `line` is a sum of products or a unary call."""
    if line.value is None:
        return None
    total = float(line.value.flat[flat_index])
    evaluator = _ElementEvaluator(line, flat_index)
    try:
        match line.statement:
            case ast.Assign(value=ast.Call(callee, [argument], [])) if _is_pure(argument):
                function = evaluate_expression(callee, line.variables_before)
                return _round_call(ast.unparse(callee), function, evaluator.evaluate_factor(argument).value, total)
            case ast.Assign(value=ast.BinOp() | ast.UnaryOp() as value) if _is_pure(value):
                terms = evaluator.expand_terms(value)
            case ast.AugAssign(target, operator, value) if _is_pure(value):
                terms = evaluator.expand_terms(ast.BinOp(target, operator, value))
            case _:
                return None
    except ValueError, TypeError, IndexError, ArithmeticError:
        # An edited line may not be an elementwise operation.
        return None
    products = [term.sign * _multiply_factors(term.factors) for term in terms]
    if not np.isclose(float(sum(products)), total):
        return None
    # A weight update is small, and would round to 0.00.
    return round_sum(terms, total, choose_decimals(float(products[-1])) if line.quantity in WEIGHT_MATRICES else 2)


def choose_decimals(value: float) -> int:
    """Return the number of decimals, from 2 to 8, that shows two significant digits of `value`."""
    return min(max(2, 1 - floor(log10(abs(value)))), 8) if value else 2


def round_sum(terms: list[Term], total: float, min_decimals: int) -> Sum:
    """Round `terms` to the fewest decimals, at least `min_decimals`, at which they add up to the rounded `total`."""
    omitted_count = max(0, len(terms) - MAX_TERMS)
    if omitted_count:
        terms = sorted(terms, key=lambda term: -abs(_multiply_factors(term.factors)))[:MAX_TERMS]

    def round_terms(factor_decimals: int, product_decimals: int) -> Sum:
        rounded_terms = [_round_term(term, factor_decimals, product_decimals) for term in terms]
        rounded_total = round_decimal(total, product_decimals)
        remainder = rounded_total - sum(term.sign * term.product for term in rounded_terms)
        return Sum(rounded_terms, rounded_total, remainder, omitted_count)

    candidates = (
        round_terms(factor_decimals, product_decimals)
        for factor_decimals in range(2, min_decimals + 5)
        for product_decimals in range(min_decimals, max(min_decimals, factor_decimals) + 1)
    )
    fallback = round_terms(min_decimals + 1, min_decimals)
    return next((candidate for candidate in candidates if omitted_count or not candidate.remainder), fallback)


def round_decimal(value: Decimal | float, decimals: int) -> Decimal:
    return Decimal(value).quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)


def _round_term(term: Term, factor_decimals: int, product_decimals: int) -> Term:
    decimals = factor_decimals if len(term.factors) > 1 else product_decimals
    factors = [Factor(code, _round_factor(value, decimals)) for code, value in term.factors]
    return Term(factors, term.sign, round_decimal(_multiply_factors(factors), product_decimals))


def _round_factor(value: Decimal, decimals: int) -> Decimal:
    """Keep at least two significant digits, but do not pad an exact value such as 0.3 to 0.3000."""
    is_exact = abs(round_decimal(value, 2) - value) < 1e-12
    return round_decimal(value, 2 if is_exact else max(decimals, choose_decimals(float(value))))


def _multiply_factors(factors: list[Factor]) -> Decimal:
    return Decimal(prod(factor.value for factor in factors))


def _round_call(code: str, function: Callable[..., object], argument: Decimal, total: float) -> Call | None:
    """Round `argument` to the fewest decimals at which `function` still returns `total`, to two decimals."""
    for decimals in range(2, 7):
        rounded_argument = round_decimal(argument, decimals)
        result = np.asarray(function(np.array([[float(rounded_argument)]]))).item()
        if round_decimal(result, 2) == round_decimal(total, 2):
            return Call(code, rounded_argument, round_decimal(total, 2), is_sigmoid(function))
    return None


def _is_pure(expression: ast.expr) -> bool:
    """Return whether `expression` is safe to evaluate again. A call may have side effects, or be random."""
    return not any(isinstance(node, ast.Call | ast.NamedExpr) for node in ast.walk(expression))


class _ElementEvaluator(NamedTuple):
    """Evaluates the subexpressions of `line` for the element of its value at `flat_index`."""

    line: TracedLine
    flat_index: int

    def expand_terms(self, expression: ast.expr, sign: int = 1) -> list[Term]:
        match expression:
            case ast.BinOp(left, ast.Add() | ast.Sub() as operator, right):
                right_sign = -sign if isinstance(operator, ast.Sub) else sign
                return self.expand_terms(left, sign) + self.expand_terms(right, right_sign)
            case ast.BinOp(left, ast.MatMult(), right):
                left_matrix = evaluate_expression(left, self.line.variables_before)
                right_matrix = evaluate_expression(right, self.line.variables_before)
                right_matrix = right_matrix.reshape(len(right_matrix), -1)
                row, column = divmod(self.flat_index, right_matrix.shape[1])
                pairs = zip(left_matrix[row].tolist(), right_matrix[:, column].tolist(), strict=True)
                left_code = ast.unparse(left)
                right_code = ast.unparse(right)
                return [Term([Factor(left_code, Decimal(a)), Factor(right_code, Decimal(b))], sign) for a, b in pairs]
        return [Term(self.expand_factors(expression), sign)]

    def expand_factors(self, expression: ast.expr) -> list[Factor]:
        match expression:
            case ast.BinOp(left, ast.Mult(), right):
                return self.expand_factors(left) + self.expand_factors(right)
        return [self.evaluate_factor(expression)]

    def evaluate_factor(self, expression: ast.expr) -> Factor:
        assert self.line.value is not None
        values = np.broadcast_to(evaluate_expression(expression, self.line.variables_before), self.line.value.shape)
        return Factor(ast.unparse(expression), Decimal(float(values.flat[self.flat_index])))
