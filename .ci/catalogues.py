"""Bring messages.pot and each language's .po file up to date with the source. With --check, only say what is stale."""

import sys
from pathlib import Path

from babel.messages import Catalog, pofile
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir

from webapp.lessons.bundled import list_bundled_texts
from webapp.translations import CATALOG_DIRECTORY, find_catalog_files
from webapp.translations.po_file import has_matching_placeholders

REPOSITORY_ROOT = Path(__file__).resolve().parents[1]
TEMPLATE_PATH = CATALOG_DIRECTORY / "messages.pot"
METHODS = {"webapp": ("**.py", "python"), "templates": ("**.html", "jinja2")}
OPTIONS = {"**.html": {"trimmed": "true", "newstyle_gettext": "true", "silent": "false"}}


def extract_messages() -> Catalog:
    found = Catalog(
        project="Glassnet", header_comment="# Copy this file to CODE.po, as in it.po, and fill in each msgstr."
    )
    for directory, method in METHODS.items():
        keywords = DEFAULT_KEYWORDS | {"Nn_": (1, 2)}
        for name, _, message, comments, _ in extract_from_dir(
            REPOSITORY_ROOT / directory, [method], OPTIONS, keywords, ["NOTE:"]
        ):
            found.add(message, locations=[(f"{directory}/{name}", None)], auto_comments=comments)
    for name, text in list_bundled_texts():
        # A lesson's text is shown as it stands, so a % in it is no placeholder.
        found.add(text, locations=[(f"webapp/lessons/{name}", None)]).flags.discard("python-format")
    return found


def read_catalog(path: Path) -> Catalog:
    with path.open("rb") as file:
        return pofile.read_po(file, abort_invalid=True)


def write_catalog(path: Path, catalog: Catalog) -> None:
    with path.open("wb") as file:
        pofile.write_po(file, catalog, width=120, ignore_obsolete=True, include_lineno=False)


def list_problems(source: Catalog) -> list[str]:
    expected_ids, found = {message.id for message in source if message.id}, []
    for path in TEMPLATE_PATH, *find_catalog_files().values():
        messages = [message for message in read_catalog(path) if message.id]
        found += [
            f"{path.name}: missing or out of date: {text!r}" for text in expected_ids ^ {each.id for each in messages}
        ]
        for message in messages if path != TEMPLATE_PATH else []:
            forms = message.string if message.pluralizable else [message.string]
            if not all(forms) or message.fuzzy or not has_matching_placeholders(message):
                found.append(f"{path.name}: untranslated, or does not fit the English: {message.id!r}")
    return found


if __name__ == "__main__":
    source = extract_messages()
    if "--check" not in sys.argv:
        write_catalog(TEMPLATE_PATH, source)
        for path in find_catalog_files().values():
            catalog = read_catalog(path)
            catalog.update(source, no_fuzzy_matching=True, update_creation_date=False)
            write_catalog(path, catalog)
    sys.exit("\n".join(list_problems(source)) or None)
