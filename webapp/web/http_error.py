"""Errors that set the HTTP status of their response."""

from webapp.errors import Message, UserError
from webapp.translations import N_


class HttpError(UserError):
    def __init__(self, status: int, message: Message, /, **values: object) -> None:
        super().__init__(message, **values)
        self.status = status


class GuestRemovedError(HttpError):
    def __init__(self) -> None:
        super().__init__(403, N_("The presenter has removed this phone from the room."))
