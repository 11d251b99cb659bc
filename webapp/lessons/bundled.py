"""The lessons that are bundled with Glassnet, as TOML files in this package."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from webapp.lessons.lesson import Lesson
from webapp.lessons.lesson_file import read_lesson

BUNDLED_LESSON_NAMES = ("taster", "school", "backprop")


@cache
def load_bundled_lessons() -> dict[str, Lesson]:
    return {name: read_lesson(Path(__file__).with_name(f"{name}.toml")) for name in BUNDLED_LESSON_NAMES}


def list_bundled_texts() -> Iterator[tuple[str, str]]:
    """Yield (file name, text) for each translatable text, for the message catalogs."""
    for lesson in load_bundled_lessons().values():
        yield from ((lesson.path.name, text) for text in lesson.list_texts())
