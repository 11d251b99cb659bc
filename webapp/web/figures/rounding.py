"""Round the terms of a sum so that a reader who adds them up gets the total that is shown."""

from dataclasses import dataclass
from decimal import Decimal

from webapp.explain.learning.arithmetic import round_decimal

# (factor decimals, product decimals), from the shortest display to the most precise.
PRECISIONS = ((3, 2), (3, 3), (4, 3), (4, 4), (5, 4), (5, 5), (6, 6))


@dataclass(frozen=True)
class RoundedTerm:
    input: Decimal
    weight: Decimal
    product: Decimal


@dataclass(frozen=True)
class RoundedSum:
    """`products_total` + `bias` is exactly `total`. The products in `terms`, if any, sum to `products_total`."""

    terms: list[RoundedTerm]
    products_total: Decimal
    bias: Decimal
    total: Decimal


def round_weighted_sum(inputs: list[float], weights: list[float], bias: float, total: float) -> RoundedSum:
    """Multiply and add the rounded factors, at the lowest precision that reproduces `total` to two decimals."""
    for factor_decimals, product_decimals in PRECISIONS:
        terms = [_round_term(*pair, factor_decimals, product_decimals) for pair in zip(inputs, weights, strict=True)]
        products_total = sum((term.product for term in terms), Decimal(0))
        rounded_bias = round_decimal(bias, product_decimals)
        rounded_total = products_total + rounded_bias
        if round_decimal(rounded_total, 2) == round_decimal(total, 2) and abs(float(rounded_total) - total) <= 0.005:
            break
    return RoundedSum(terms, products_total, rounded_bias, rounded_total)


def round_totals(bias: float, total: float) -> RoundedSum:
    """Round `bias` and `total` to two decimals, for a sum whose terms are not displayed."""
    return RoundedSum(
        [], round_decimal(total, 2) - round_decimal(bias, 2), round_decimal(bias, 2), round_decimal(total, 2)
    )


def _round_term(value: float, weight: float, factor_decimals: int, product_decimals: int) -> RoundedTerm:
    rounded_input = round_decimal(value, factor_decimals)
    rounded_weight = round_decimal(weight, factor_decimals)
    return RoundedTerm(rounded_input, rounded_weight, round_decimal(rounded_input * rounded_weight, product_decimals))


def round_to_total(terms: list[float], total: float) -> list[float]:
    """Round `terms` to two decimals so that they sum to `total`, by the largest remainder method."""
    hundredths = [round(100 * term) for term in terms]
    remainder = round(100 * total) - sum(hundredths)
    sign = 1 if remainder > 0 else -1
    # A term of exactly zero stays zero.
    adjustable_indices = [index for index, term in enumerate(terms) if term] or [0]
    for _ in range(abs(remainder)):
        hundredths[max(adjustable_indices, key=lambda index: sign * (100 * terms[index] - hundredths[index]))] += sign
    return [value / 100 for value in hundredths]
