"""Translate the bundled lessons' texts, but never those of a custom lesson."""

from functools import cache

from webapp.lessons.bundled import load_bundled_lessons
from webapp.lessons.lesson import Settings
from webapp.translations import _


def translate_lesson_text(text: str, vote: Settings | None = None) -> str:
    """Translate `text` only if a bundled lesson contains it verbatim.

    If `text` is the question or a choice of `vote`, the whole vote must match, so that none is partly translated.
    """
    unit = _get_vote_texts(vote) if vote and text in _get_vote_texts(vote) else (text,)
    return _(text) if unit in _collect_translation_units() else text


def _get_vote_texts(vote: Settings) -> tuple[str, ...]:
    return vote["question"], *vote["choices"]


@cache
def _collect_translation_units() -> set[tuple[str, ...]]:
    lessons = load_bundled_lessons().values()
    votes = [step.vote for lesson in lessons for step in lesson.steps if step.vote]
    # A choice such as "Yes" is too short to identify a bundled text by itself.
    choices = {choice for vote in votes for choice in vote["choices"]}
    single_texts = {text for lesson in lessons for text in lesson.list_texts()} - choices
    return {*map(_get_vote_texts, votes), *((text,) for text in single_texts)}
