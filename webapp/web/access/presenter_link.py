"""The single-use Presenter link. It goes only to the terminal, never into a page."""

from webapp.errors import StorageError
from webapp.translations import N_
from webapp.web.app_state import AppState
from webapp.web.terminal import print_line


def print_presenter_link(state: AppState, port: int) -> str:
    """Create a link, print it and return it. Any earlier link stops working."""
    link = f"{state.addresses.get_local_origin(port)}/presenter/{state.room.keys.create_link_token()}"
    print_line(f"Presenter: {link}")
    return link


def renew_presenter_link(state: AppState, port: int) -> None:
    """Sign every presenter's browser out and print a new link. On a full disk, only the link is new."""
    try:
        state.room.keys.replace_presenter_secret()
    except StorageError as error:
        message = N_("%(problem)s The new Presenter link is in the terminal, but other browsers are still signed in.")
        raise StorageError(message, problem=error) from None
    finally:
        if state.allows_guests:
            print_presenter_link(state, port)
