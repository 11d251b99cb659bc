"""gettext in the current request's language, which is English outside a request."""

from contextvars import ContextVar
from gettext import NullTranslations
from pathlib import Path

CATALOG_DIRECTORY = Path(__file__).parent
ENGLISH = "en"

current_language: ContextVar[str] = ContextVar("language", default=ENGLISH)
UNTRANSLATED = NullTranslations()
current_catalog: ContextVar[NullTranslations] = ContextVar("catalog", default=UNTRANSLATED)


class Translatable(str):
    """A message id from the source code. A plain `str`, such as user input, is never translated."""


def N_(message: str) -> Translatable:
    """Mark `message` for extraction. `_` translates it when it is displayed."""
    return Translatable(message)


def Nn_(singular: str, plural: str) -> tuple[str, str]:
    """Mark a message with a plural form for extraction."""
    return singular, plural


def _(message: str) -> str:
    return current_catalog.get().gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return current_catalog.get().ngettext(singular, plural, count)


def find_catalog_files(*directories: Path) -> dict[str, Path]:
    """Return the .po files by language code. A file in a later directory overrides an earlier one."""
    return {
        path.stem: path for directory in (CATALOG_DIRECTORY, *directories) for path in sorted(directory.glob("*.po"))
    }
