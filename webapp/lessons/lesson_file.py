"""Parse and validate a lesson's TOML file. Each error names the file, the step and the cause."""

import re
import tomllib
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from webapp.errors import IN_FILE_MESSAGE, InputError, add_error_context, quote_text
from webapp.lessons.lesson import Lesson, PlannedActivity, PlannedFigure, Question, Step
from webapp.lessons.toml_errors import (
    IN_QUESTION_MESSAGE,
    IN_STEP_MESSAGE,
    INVALID_TOML_MESSAGE,
    explain_syntax_error,
)
from webapp.room.activities.registry import validate_settings
from webapp.translations import N_

FORMAT_VERSION = 1
MAX_FILE_BYTES = 1_000_000
MAX_STEPS = 200
MAX_QUESTIONS = 12
MAX_MINUTES = 600
# A longer sentence leaves too little height for the figure.
MAX_SENTENCE_LENGTH = 160
MAX_NOTE_LENGTH = 2_000
FIGURE_KIND_BY_PATH = {
    "/": "draw",
    "/bits": "bits",
    "/data": "data",
    "/learn": "learn",
    "/train": "train",
    "/join": "join",
}
LOCAL_HOSTS = (None, "127.0.0.1", "localhost", "::1")
STEP_KEYS = ("sentence", "figure", "activity", "then", "last_line", "minutes", "say", "ask", "expect")

type Table = dict[str, Any]
INVALID_LAST_LINE_MESSAGE = N_("“last_line” needs a /learn figure, and must be a whole number, not below its “line”.")


def read_lesson(path: Path) -> Lesson:
    with add_error_context(IN_FILE_MESSAGE, name=path.name):
        table = _load_toml(path)
        if str(table.get("format", FORMAT_VERSION)) != str(FORMAT_VERSION):
            raise InputError(N_("This Glassnet reads lessons of format %(format)s only."), format=FORMAT_VERSION)
        _reject_unknown_keys(table, "format", "title", "about", "step", "question")
        steps = []
        worksheet = []
        for number, step_table in enumerate(_read_tables(table, "step", MAX_STEPS), 1):
            with add_error_context(IN_STEP_MESSAGE, number=number):
                steps.append(_parse_step(number, step_table))
        for number, question_table in enumerate(_read_tables(table, "question", MAX_QUESTIONS), 1):
            with add_error_context(IN_QUESTION_MESSAGE, number=number):
                _reject_unknown_keys(question_table, *Question._fields)
                worksheet.append(
                    Question(*(_read_text(question_table, key, required=True) for key in Question._fields))
                )
        if not steps:
            raise InputError(N_("There are no steps. Begin each one with a line [[step]]."))
        # Notepad may append .txt to the name.
        name = re.sub(r"[^\w.]+", "-", re.sub(r"(?i)(\.toml)?(\.txt)?$", "", path.name)).strip("-.") or "lesson"
        title = _read_text(table, "title", MAX_SENTENCE_LENGTH) or name
        return Lesson(name, path, title, _read_text(table, "about"), steps, worksheet)


def _load_toml(path: Path) -> Table:
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(N_("A lesson file can be at most %(limit)s MB."), limit=MAX_FILE_BYTES // 10**6)
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(N_("This is not UTF-8 text. In Notepad, choose Save as, and the encoding UTF-8.")) from None
    except tomllib.TOMLDecodeError as error:
        raise explain_syntax_error(error) from None
    except (ValueError, RecursionError) as error:
        raise InputError(INVALID_TOML_MESSAGE, cause=str(error)) from None


def _parse_step(number: int, table: Table) -> Step:
    _reject_unknown_keys(table, *STEP_KEYS)
    sentence = _read_text(table, "sentence", MAX_SENTENCE_LENGTH, required=True)
    figure = _parse_figure(url) if (url := _read_text(table, "figure", MAX_FILE_BYTES)) else None
    activity = _parse_activity(table["activity"], sentence) if "activity" in table else None
    if figure and figure.kind == "join" and not activity:
        activity = _parse_activity("free_drawing", sentence)
    last_line = table.get("last_line")
    minutes = table.get("minutes", 0)
    then = _read_text(table, "then", MAX_SENTENCE_LENGTH)
    notes = [_read_text(table, key) for key in ("say", "ask", "expect")]
    step = Step(number, sentence, figure, activity, then, last_line, minutes, *notes)
    if not (figure or activity):
        raise InputError(N_("It needs a “figure” or an “activity”."))
    if figure and figure.kind != "join" and activity and not step.vote:
        raise InputError(N_("Only a vote can share its step with a figure. Make this two steps."))
    if then and not step.vote:
        raise InputError(N_("“then” is the sentence after a vote, and this step has no vote."))
    if last_line is not None and not (type(last_line) is int and figure and figure.kind == "learn"):
        raise InputError(INVALID_LAST_LINE_MESSAGE)
    if type(minutes) not in (int, float) or not 0 <= minutes <= MAX_MINUTES:
        raise InputError(
            N_("“minutes” must be a number from 0 to %(most)s, without quotation marks."), most=MAX_MINUTES
        )
    return step


def _parse_figure(url: str) -> PlannedFigure:
    """`url` may be absolute, and may have fields in its fragment, where the pages put a long drawing."""
    error = InputError(
        N_("The figure %(text)s is not one of Glassnet's. Begin it with one of: %(choices)s"),
        text=quote_text(url),
        choices=list(FIGURE_KIND_BY_PATH),
    )
    try:
        parts = urlsplit(url)
    except ValueError:
        raise error from None
    if parts.scheme not in ("", "http") or parts.hostname not in LOCAL_HOSTS or parts.path not in FIGURE_KIND_BY_PATH:
        raise error
    fields = dict(parse_qsl(f"{parts.query}&{parts.fragment}"))
    fields.pop("lang", None)
    return PlannedFigure(FIGURE_KIND_BY_PATH[parts.path], fields)


def _parse_activity(value: object, sentence: str) -> PlannedActivity:
    settings = dict(value) if isinstance(value, dict) else {"kind": value}
    kind = settings.pop("kind", None)
    if not isinstance(kind, str):
        raise InputError(N_("The activity needs a “kind”, such as vote."))
    for name, setting in settings.items():
        if isinstance(setting, list) and any(type(item) not in (str, int, float) for item in setting):
            raise InputError(N_("%(key)s can list only texts and numbers."), key=quote_text(name))
    if kind == "vote":
        settings.setdefault("question", sentence)
    return PlannedActivity(kind, validate_settings(kind, settings))


def _reject_unknown_keys(table: Table, *keys: str) -> None:
    for key in table:
        if key not in keys:
            raise InputError(
                N_("%(key)s means nothing here. Use one of: %(choices)s."), key=quote_text(key), choices=keys
            )


def _read_tables(table: Table, key: str, max_count: int) -> list[Table]:
    tables = table.get(key, [])
    if not isinstance(tables, list) or not all(isinstance(item, dict) for item in tables) or len(tables) > max_count:
        raise InputError(
            N_("Begin each with a line [[%(key)s]], in double brackets. There can be %(most)s at most."),
            key=key,
            most=max_count,
        )
    return tables


def _read_text(table: Table, key: str, max_length: int = MAX_NOTE_LENGTH, required: bool = False) -> str:
    text = table.get(key, "")
    if not isinstance(text, str) or len(text := " ".join(text.split())) > max_length:
        raise InputError(
            N_("“%(key)s” must be text in quotation marks, of at most %(limit)s characters."), key=key, limit=max_length
        )
    if required and not text:
        raise InputError(N_("“%(key)s” is missing."), key=key)
    return text
