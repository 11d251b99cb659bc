"""Select each request's language from `?lang=`, else the language cookie, else the Accept-Language header."""

__lazy_modules__ = ["babel", "webapp.translations.po_file"]

import logging
from functools import cache
from pathlib import Path

from babel import Locale, UnknownLocaleError
from flask import Flask, Response, current_app, request, request_started

from webapp.lessons.translation import translate_lesson_text
from webapp.models.verdict_text import format_verdict
from webapp.translations.catalogs import (
    CATALOG_DIRECTORY,
    ENGLISH,
    UNTRANSLATED,
    _,
    current_catalog,
    current_language,
    find_catalog_files,
    ngettext,
)
from webapp.translations.numbers import format_number, format_percentage
from webapp.translations.po_file import read_catalog

LANGUAGE_COOKIE = "glassnet-language"
COOKIE_SECONDS = 365 * 24 * 3600


def init_app(app: Flask, data_dir: Path) -> None:
    """The catalogs in `data_dir`/translations override the bundled ones."""
    all_files = find_catalog_files(data_dir / "translations")
    files = {code: file for code, file in all_files.items() if _get_native_name(code) and _is_readable(file)}
    names = {code: _get_native_name(code) for code in (ENGLISH, *files)}
    app.config["CATALOG_FILES"] = {code: files.get(code) for code in names}

    app.jinja_env.add_extension("jinja2.ext.i18n")
    app.jinja_env.policies["ext.i18n.trimmed"] = True
    app.jinja_env.install_gettext_callables(_, ngettext, newstyle=True)  # type: ignore[attr-defined]
    # `translate` is for constants marked with N_. Unlike `_`, it leaves a % alone, and its result is escaped.
    app.jinja_env.filters.update(number=format_number, percent=format_percentage, verdict=format_verdict, translate=_)
    app.jinja_env.filters.update(translate_lesson=translate_lesson_text)
    app.jinja_env.globals.update(language=current_language.get, language_names=names)

    # The signal is sent before any before_request guard, whose errors must be translated too.
    request_started.connect(_select_language, app)
    app.after_request(_set_language_cookie)
    app.teardown_request(lambda _error: _set_language(ENGLISH, None))


def _select_language(app: Flask) -> None:
    if request.endpoint == "static" or request.path.startswith("/api/"):
        return
    files: dict[str, Path | None] = app.config["CATALOG_FILES"]
    # Not `best_match`: for "de-AT, en" it prefers the exact match, English, to German.
    accepted_tags = [tag for tag, quality in request.accept_languages if quality]
    tags = [request.args.get("lang", ""), request.cookies.get(LANGUAGE_COOKIE, ""), *accepted_tags]
    code = next(filter(None, map(_match_language, tags)), ENGLISH)
    _set_language(code, files[code])


def _match_language(tag: str) -> str | None:
    """Match `tag` case-insensitively to a catalog's code: exactly, else by language, else to another region's."""
    codes = {code.lower(): code for code in current_app.config["CATALOG_FILES"]}
    normalized = tag.lower().replace("-", "_")
    primary = normalized.partition("_")[0]
    candidates = [normalized, primary, *(key for key in codes if key.startswith(f"{primary}_"))]
    return next((codes[key] for key in candidates if key in codes), None)


def _is_readable(file: Path) -> bool:
    """Read a user's catalog at startup, so that an error in it is logged once and fails no request."""
    if file.parent == CATALOG_DIRECTORY:
        return True
    try:
        read_catalog(file)
    # Babel and gettext raise many unrelated exception types for a malformed header.
    except Exception as error:
        logging.getLogger(__name__).warning("%s is skipped, so its pages stay in English: %s", file, error)
        return False
    return True


def _set_language(code: str, file: Path | None) -> None:
    current_language.set(code)
    current_catalog.set(read_catalog(file) if file else UNTRANSLATED)


def _set_language_cookie(response: Response) -> Response:
    if code := _match_language(request.args.get("lang", "")):
        response.set_cookie(LANGUAGE_COOKIE, code, COOKIE_SECONDS, httponly=True, samesite="Lax")
    return response


@cache
def _get_native_name(code: str) -> str | None:
    """The bundled languages are listed here, because a lookup loads a megabyte of Babel's locale data."""
    if name := {"en": "English", "de": "Deutsch", "es": "Español", "fr": "Français"}.get(code):
        return name
    try:
        return (Locale.parse(code).get_display_name() or code).title()
    except UnknownLocaleError, ValueError:
        logging.getLogger(__name__).warning("%s.po is skipped. Name it by its language's code, as in it.po.", code)
        return None
