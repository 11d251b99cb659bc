"""The checks of a lesson that need the app's figures and models. `lesson_file` makes the others."""

from collections.abc import Callable, Mapping

from webapp.errors import IN_FILE_MESSAGE, InputError, add_error_context, quote_text
from webapp.lessons.figure import Fields, Figure
from webapp.lessons.lesson import Lesson, Step
from webapp.lessons.lesson_file import INVALID_LAST_LINE_MESSAGE
from webapp.lessons.toml_errors import IN_STEP_MESSAGE
from webapp.models.model import Model
from webapp.room.activities.base.context import NOT_A_DIGIT_MODEL_MESSAGE
from webapp.translations import N_


def validate_lesson(lesson: Lesson, figures: Mapping[str, Figure], get_model: Callable[[str], Model]) -> None:
    """Raise an InputError that names the first step with an invalid figure or model."""
    for step in lesson.steps:
        with (
            add_error_context(IN_FILE_MESSAGE, name=lesson.path.name),
            add_error_context(IN_STEP_MESSAGE, number=step.number),
        ):
            if step.figure:
                _validate_figure(figures[step.figure.kind], step.figure.fields, step.last_line)
            for name in _list_model_names(step):
                if not get_model(name).reads_digits:
                    raise InputError(NOT_A_DIGIT_MODEL_MESSAGE, name=name)


def _validate_figure(figure: Figure, fields: Fields, last_line: int | None) -> None:
    for name in fields:
        if name not in figure.list_url_fields():
            raise InputError(
                N_("This figure has no field %(name)s. It has: %(choices)s."),
                name=quote_text(name),
                choices=figure.list_url_fields() or "–",
            )
    figure.validate_fields(fields)
    if last_line is not None and last_line < (figure.get_first_line(fields) or 0):
        raise InputError(INVALID_LAST_LINE_MESSAGE)


def _list_model_names(step: Step) -> list[str]:
    settings = step.activity.settings if step.activity else {}
    return [
        str(name)
        for name in [settings[key] for key in ("model", "start") if key in settings] + settings.get("models", [])
    ]
