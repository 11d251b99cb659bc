"""The state that all requests to one application share."""

import threading
from urllib.parse import urlsplit

from flask import current_app

from webapp.errors import StorageError
from webapp.models.store import ModelStore, resolve_data_directory
from webapp.room.room import Room, was_wipe_interrupted
from webapp.training.live.run_store import RunStore
from webapp.web.addresses import Address, Addresses
from webapp.web.rate_limits import RateLimit
from webapp.web.server_options import ServerOptions


class AppState:
    def __init__(self, options: ServerOptions) -> None:
        self.options = options
        self.data_dir = resolve_data_directory(options.data_dir)
        self.allows_guests = options.allows_guests
        self.addresses = Addresses(options.listen_host, options.public_url, self.allows_guests)
        self.runs = RunStore(self.data_dir)
        self.models = ModelStore(self.data_dir, self.runs.get_model_loaders)
        self.guest_requests = RateLimit(burst=60, per_second=10)
        # Keyed by IP address, since a stranger has no token. Behind a tunnel, all clients share one address.
        self.wrong_guesses = RateLimit(burst=10, per_second=0.2)
        self.admissions = RateLimit(burst=300, per_second=0.2)
        self._room = self._open_room() if self.allows_guests or was_wipe_interrupted(self.data_dir) else None
        self._room_lock = threading.Lock()

    @property
    def room(self) -> Room:
        """Without guests it is opened lazily, so that the other pages work with a read-only data directory."""
        with self._room_lock:
            self._room = self._room or self._open_room()
        return self._room

    def _open_room(self) -> Room:
        return Room(self.data_dir, self.models, self.runs)

    def list_guest_addresses(self, port: int) -> list[Address]:
        """The address that the presenter selected comes first, if the laptop still has it."""
        selected_host = self.room.database.get_setting("guest_host")
        return sorted(
            self.addresses.list_guest_addresses(port),
            key=lambda address: urlsplit(address.origin).hostname != selected_host,
        )

    def set_guest_address(self, origin: str) -> None:
        self.room.database.set_setting("guest_host", urlsplit(origin).hostname or "")

    def get_storage_warning(self) -> StorageError | None:
        """Return the storage problem to show to the presenter, whichever request caused it."""
        room_warning = (self._room.database.failure or self._room.database.damage_warning) if self._room else None
        return room_warning or self.models.shared_list_error

    def close(self) -> None:
        self.runs.stop()
        if self._room:
            self._room.scoreboard.close()
            self._room.database.close()


def get_app_state() -> AppState:
    return current_app.extensions["glassnet"]
