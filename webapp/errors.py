"""Translatable messages for users: notices, which are displayed, and errors, which are raised."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real

from webapp.translations import N_, Translatable, _, ngettext
from webapp.translations.numbers import format_number

# A text marked with N_, or a singular and a plural marked with Nn_, which the value `count` selects from.
type Message = str | tuple[str, str]

IN_FILE_MESSAGE = N_("%(name)s: %(problem)s")
# `OSError.strerror` is always in English.
OS_ERROR_MESSAGES = {
    errno.ENOSPC: N_("No space left on device"),
    errno.EACCES: N_("Permission denied"),
    errno.EROFS: N_("Read-only file system"),
    errno.ENOENT: N_("No such file or directory"),
}


class Notice:
    """A `message` and the `values` of its placeholders. `str` formats it in the current language."""

    def __init__(self, message: Message, /, **values: object) -> None:
        self.message = message
        self.values = values

    def __str__(self) -> str:
        message = self.message
        text = _(message) if isinstance(message, str) else ngettext(*message, int(str(self.values["count"])))
        return text % {name: _format_value(value) for name, value in self.values.items()}


class UserError(Notice, Exception):
    """Base class of the errors that are shown to the user without a traceback."""


class InputError(UserError, ValueError):
    """A value, file or request is invalid."""


class StorageError(UserError):
    """A valid request could not be stored, for example because the disk is full."""


@contextmanager
def add_error_context(message: Message, **context: object) -> Iterator[None]:
    """Wrap any InputError in `message`, which receives it as `problem` and receives `context` as its other values."""
    try:
        yield
    except InputError as problem:
        raise InputError(message, problem=problem, **context) from None


@contextmanager
def convert_os_errors(message: Message, **context: object) -> Iterator[None]:
    """Raise any OSError as a StorageError of `message`, which receives `cause` and the values in `context`."""
    try:
        yield
    except OSError as error:
        raise StorageError(message, cause=describe_os_error(error), **context) from None


def quote_text(text: str) -> str:
    """Quote a user's `text` for a message, truncated to 40 characters."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


def describe_os_error(error: OSError) -> str:
    return OS_ERROR_MESSAGES.get(error.errno or 0) or error.strerror or str(error)


def _format_value(value: object) -> str:
    if isinstance(value, Translatable):
        return _(value)
    if isinstance(value, Real):
        return format_number(float(value), None)
    if isinstance(value, list | tuple):
        return ", ".join(map(_format_value, value))
    return str(value)
