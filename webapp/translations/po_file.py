"""Read a .po catalog. It is compiled in memory, so that a translator needs no .mo file."""

import io
import logging
import re
from functools import cache
from gettext import GNUTranslations
from pathlib import Path

from babel.messages import Message, mofile, pofile

# Matches placeholders and HTML tags, which a translation must preserve.
PLACEHOLDER_PATTERN = re.compile(r"%\(\w+\)[sd]|<[^>]*>?")


@cache
def read_catalog(path: Path) -> GNUTranslations:
    try:
        messages = pofile.read_po(io.StringIO(path.read_text("utf-8-sig")), locale=path.stem)
    except UnicodeDecodeError as error:
        raise ValueError(f"it is not UTF-8 text (byte {error.start}). Save it with the encoding UTF-8.") from None
    for message in list(messages):
        if message.id and not has_matching_placeholders(message):
            logging.getLogger(__name__).warning(
                "%s, line %s: the translation must keep the %%(names)s, %%%% and <tags> of the English, which is "
                "shown instead.",
                path,
                message.lineno,
            )
            messages.delete(message.id)
        elif message.id:
            strings = [_replace_straight_quotes(text, english) for english, text in _list_translation_pairs(message)]
            message.string = tuple(strings) if message.pluralizable else strings[0]
    compiled = io.BytesIO()
    try:
        mofile.write_mo(compiled, messages)
    except UnicodeEncodeError, LookupError:
        raise ValueError(f"its header has charset={messages.charset}; expected charset=UTF-8.") from None
    compiled.seek(0)
    translations = GNUTranslations(compiled)
    # A Plural-Forms expression that divides by zero fails only when it is evaluated.
    for count in range(200):
        translations.plural(count)  # type: ignore[attr-defined]
    return translations


def has_matching_placeholders(message: Message) -> bool:
    """Return whether each translation has its message id's placeholders and tags. A plural form may omit some."""
    for english, text in _list_translation_pairs(message):
        expected, actual = (set(PLACEHOLDER_PATTERN.findall(each)) for each in (english, text))
        is_match = actual <= expected if message.pluralizable else actual == expected
        if text and (not is_match or _has_unescaped_percent(text) > _has_unescaped_percent(english)):
            return False
    return True


def _list_translation_pairs(message: Message) -> list[tuple[str, str]]:
    if isinstance(message.id, str):
        return [(message.id, str(message.string or ""))]
    return [(message.id[1], text) for text in message.string or ()]


def _has_unescaped_percent(text: str) -> bool:
    return "%" in PLACEHOLDER_PATTERN.sub("", text).replace("%%", "")


def _replace_straight_quotes(text: str, english: str) -> str:
    """A straight quotation mark in `text` would terminate an HTML attribute that contains the message."""
    return text if '"' in english else re.sub(r'"(?=\w)', "“", text).replace('"', "”")
