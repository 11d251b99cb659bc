"""Normalize and validate class names, which come from a form or a file."""

import re
import unicodedata
from collections.abc import Iterable

from webapp.datasets.dataset import MAX_CLASS_NAME_LENGTH
from webapp.errors import InputError, quote_text
from webapp.translations import N_

# Zero-width characters from pasted text. The joiners are kept, because scripts and emoji need them.
_INVISIBLE_CHARACTER = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
# Control characters, surrogates, and the replacement character for bytes that were not UTF-8.
_INVALID_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffd]")


def validate_class_names(texts: Iterable[str]) -> tuple[str, ...]:
    """Return the normalized `texts` in the same order. Raise InputError if two name the same class."""
    names: dict[str, str] = {}
    for name in map(validate_class_name, texts):
        if to_class_key(name) in names:
            raise InputError(N_("%(name)s is there twice. Give each class its own name."), name=quote_text(name))
        names[to_class_key(name)] = name
    return tuple(names.values())


def validate_class_name(text: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(_INVISIBLE_CHARACTER.sub("", text).split()))
    if not name:
        raise InputError(N_("A class needs a name."))
    if _INVALID_CHARACTER.search(name):
        raise InputError(
            N_("The name %(name)s has a character that cannot be read. Type it again, or save its file as UTF-8."),
            name=quote_text(name),
        )
    if len(name) > MAX_CLASS_NAME_LENGTH:
        raise InputError(
            N_("The name %(name)s is too long. Use at most %(length)s characters."),
            name=quote_text(name),
            length=MAX_CLASS_NAME_LENGTH,
        )
    return name


def to_class_key(name: str) -> str:
    """Return a comparison key for `name`. It ignores case, except for one character: "A" and "a" differ in shape."""
    # East Asian keyboards type fullwidth forms of Latin letters and digits.
    name = unicodedata.normalize("NFKC", name)
    return name if len(name) == 1 else name.casefold()


def parse_number(name: str) -> int | None:
    """Return the non-negative integer that `name` spells, as "7", "07" and "7.0" do, or None."""
    match = re.fullmatch(r"([0-9]{1,9})(\.0)?", to_class_key(name))
    return int(match[1]) if match else None
