"""Format a verdict as translated text."""

from webapp.models.prediction import Verdict
from webapp.translations import _


def format_verdict(verdict: Verdict, reads_digits: bool = True) -> str:
    """`digits` says whether the model's classes are the ten digits."""
    if verdict.status == "sure":
        return str(verdict.label)
    if verdict.status == "empty":
        return _("empty")
    if verdict.reason == "distant":
        return _("unsure: unlike any class")
    if verdict.status == "unsure":
        runner_up = verdict.runner_up or (_("no digit") if reads_digits else _("none of them"))
        return _("unsure: %(label)s or %(rival)s") % {"label": verdict.label, "rival": runner_up}
    if verdict.reason == "multiple":
        return _("more than one digit")
    return _("not a digit") if reads_digits else _("none of them")
