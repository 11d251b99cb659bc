"""Format numbers for the current language.

Babel supplies each locale's symbols once. Its `format_decimal` is not used, because it parses the locale and a pattern
on every call, writes a negative zero with its sign, and would load locale data for English.
"""

__lazy_modules__ = ["babel.numbers"]

from functools import cache

from babel.numbers import format_percent, get_decimal_symbol, get_group_symbol

from webapp.translations.catalogs import ENGLISH, current_language


def format_number(value: float, decimals: int | None = 0) -> str:
    """If `decimals` is None, use up to 6, without trailing zeros. A `value` that rounds to zero has no sign."""
    text = f"{value:z,.6f}".rstrip("0").rstrip(".") if decimals is None else f"{value:z,.{decimals}f}"
    return text.translate(_load_number_symbols(current_language.get())[0])


def format_percentage(fraction: float, decimals: int = 0) -> str:
    return _load_number_symbols(current_language.get())[1].replace("0", format_number(100 * fraction, decimals))


@cache
def _load_number_symbols(code: str) -> tuple[dict[int, str], str]:
    """Return a `str.translate` table from the English separators to those of `code`, and its spelling of "0%"."""
    if code == ENGLISH:
        return {}, "0%"
    return {ord("."): get_decimal_symbol(code), ord(","): get_group_symbol(code)}, format_percent(0, locale=code)
