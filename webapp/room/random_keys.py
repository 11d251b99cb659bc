"""Generate and compare the room's secrets."""

import secrets
from typing import NamedTuple

CODE_LENGTH = 6
# No ambiguous glyphs, and no vowels, so that a code cannot spell a word.
CODE_ALPHABET = "BCDFGHJKMNPQRSTVWXZ"


class Keys(NamedTuple):
    presenter_secret: str
    # The QR code carries the key, which is too long to guess. The code is for typing.
    join_key: str
    join_code: str


def generate_keys() -> Keys:
    code = "".join(secrets.choice(CODE_ALPHABET) for _ in range(CODE_LENGTH))
    return Keys(secrets.token_urlsafe(24), secrets.token_urlsafe(12), code)


def matches_secret(candidate: str, secret: str) -> bool:
    """Compare in constant time. `compare_digest` raises TypeError for non-ASCII text."""
    return candidate.isascii() and secrets.compare_digest(candidate, secret)
