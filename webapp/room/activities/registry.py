"""The kinds of activity. A kind's name is also its directory in templates/activities/."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import asdict

from webapp.errors import InputError, quote_text
from webapp.room.activities import (
    be_the_network,
    class_vs_machine,
    digit_round,
    fool_it,
    free_drawing,
    handwriting,
    lesson_step,
    own_classes,
    vote,
)
from webapp.room.activities.base.activity import Activity
from webapp.translations import N_

ACTIVITY_CLASSES: dict[str, type[Activity]] = {
    "be_the_network": be_the_network.BeTheNetwork,
    "class_vs_machine": class_vs_machine.ClassVsMachine,
    "digit_round": digit_round.DigitRound,
    "fool_it": fool_it.FoolIt,
    "free_drawing": free_drawing.FreeDrawing,
    "handwriting": handwriting.Handwriting,
    "lesson_step": lesson_step.LessonStep,
    "own_classes": own_classes.OwnClasses,
    "vote": vote.Vote,
}


def get_activity_class(kind: str) -> type[Activity]:
    if kind not in ACTIVITY_CLASSES:
        raise InputError(
            N_("There is no activity %(name)s. Choose from %(choices)s."),
            name=quote_text(kind),
            choices=list(ACTIVITY_CLASSES),
        )
    return ACTIVITY_CLASSES[kind]


def validate_settings(kind: str, values: Mapping[str, object]) -> dict[str, Any]:
    """Return `values` normalized and with defaults, or raise an InputError. Lesson files are checked with this."""
    return asdict(get_activity_class(kind).settings_type.parse(values))
