"""Pseudolocalization: longer text with no ASCII letter, so that untranslated strings can be detected."""

import re
import runpy
import string
from functools import cache
from itertools import count

from babel.messages import pofile

from tests.support.server import REPOSITORY_ROOT

# A catalog needs a real locale code. Esperanto's number format has a decimal comma.
CODE = "eo"
EXPANSION_RATIO = 0.35
ACCENTED_LETTERS = str.maketrans(string.ascii_letters, "àƀçđéƒĝĥíĵķĺṁñóþɋŕšţúṽŵẋýžÀƁÇĐÉḞĜĤÍĴĶĹṀÑÓÞǪŔŠŢÚṼŴẊÝŽ")
MARKUP_PATTERN = re.compile(r"(%\(\w+\)[sd]|%%|<[^>]*>|&#?\w+;|\{\w+\})")


def pseudolocalize(message):
    """Expand `message` by repeating evenly spaced letters, so that words grow as well as sentences."""
    positions = count(1)

    def expand_letter(letter):
        position = next(positions)
        return letter[0].translate(ACCENTED_LETTERS) * (
            1 + round(position * EXPANSION_RATIO) - round((position - 1) * EXPANSION_RATIO)
        )

    parts = MARKUP_PATTERN.split(message)
    parts[::2] = [re.sub("[A-Za-z ]", expand_letter, text).replace("  ", "ŝ ") for text in parts[::2]]
    return re.sub(r"(?<=\d)\.(?=\d)", ",", "".join(parts))


def install_catalog(data_dir):
    """Install the pseudolocale in `data_dir` as a user-supplied catalog."""
    (data_dir / "translations").mkdir(parents=True)
    with (data_dir / "translations" / f"{CODE}.po").open("wb") as file:
        pofile.write_po(file, _build_catalog(), width=0)


@cache
def _build_catalog():
    messages = runpy.run_path(str(REPOSITORY_ROOT / ".ci/catalogues.py"))["extract_messages"]()
    for message in messages:
        if message.id:
            message.string = (
                tuple(map(pseudolocalize, message.id)) if message.pluralizable else pseudolocalize(message.id)
            )
    messages.locale, messages.fuzzy = CODE, False
    return messages
