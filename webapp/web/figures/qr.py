"""QR codes."""

__lazy_modules__ = ["segno"]

from functools import lru_cache

import segno


@lru_cache(maxsize=2)
def render_qr_code(url: str) -> str:
    """Return an SVG data URL."""
    return segno.make_qr(url).svg_data_uri(border=3, light="#fff", omitsize=True)
