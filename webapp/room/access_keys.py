"""The room's credentials: its current keys, the Presenter link's token, and the guests' tokens."""

import hashlib
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from webapp.errors import InputError
from webapp.room.database import Database
from webapp.room.random_keys import Keys, generate_keys, matches_secret
from webapp.translations import N_

MAX_GUESTS = 2_000


class Guest(NamedTuple):
    id: int
    removed: bool


class LinkToken(NamedTuple):
    value: str
    # The token expires when the room's presenter secret is no longer this one.
    presenter_secret: str


class AccessKeys:
    def __init__(self, database: Database) -> None:
        self._database = database
        # In memory only, so that the Presenter link works on a full disk.
        self._link_token: LinkToken | None = None
        self._link_lock = threading.Lock()
        self._preserved_secret: str | None = None

    def get_keys(self) -> Keys:
        return Keys(*self._database.fetch_rows("SELECT presenter_secret, join_key, join_code FROM room")[0])

    @property
    def presenter_secret(self) -> str:
        """The value of the presenter's cookie. It is never printed or put in a URL."""
        return self._preserved_secret or self.get_keys().presenter_secret

    def create_link_token(self) -> str:
        """Return a single-use token for the Presenter link. It replaces any unused one."""
        with self._link_lock:
            self._link_token = LinkToken(secrets.token_urlsafe(24), self.presenter_secret)
            return self._link_token.value

    def redeem_link_token(self, value: str) -> bool:
        """Return whether `value` is the unused token, and if so invalidate it."""
        with self._link_lock:
            token = self._link_token
            if not (token and matches_secret(value, token.value) and token.presenter_secret == self.presenter_secret):
                return False
            self._link_token = None
            return True

    @contextmanager
    def preserve_presenter_secret(self) -> Iterator[None]:
        """Preserve the secret across a wipe, so that the presenter's browsers and paired phone stay signed in."""
        secret = self.presenter_secret
        # Their polls keep arriving while the database is being replaced.
        self._preserved_secret = secret
        try:
            yield
            self._database.execute("UPDATE room SET presenter_secret = ?", secret)
        finally:
            self._preserved_secret = None

    def replace_presenter_secret(self) -> None:
        """Invalidate the Presenter link and every presenter cookie."""
        self._database.execute("UPDATE room SET presenter_secret = ?", generate_keys().presenter_secret)

    def replace_join_code(self) -> None:
        """Replace the join key and the join code. Guests' tokens stay valid."""
        keys = generate_keys()
        self._database.execute("UPDATE room SET join_key = ?, join_code = ?", keys.join_key, keys.join_code)

    def admit_guest(self, nonce: str | None = None) -> str:
        """Add a guest and return their token. Repeated calls with the same `nonce` add only one."""
        seed = f"{self.get_keys().join_key} {nonce or secrets.token_urlsafe(24)}"
        token = hashlib.sha256(seed.encode()).hexdigest()
        with self._database.begin_transaction() as writer:
            if writer.execute("SELECT count(*) FROM guests WHERE token != ?", (token,)).fetchone()[0] >= MAX_GUESTS:
                raise InputError(
                    N_("The room is full: %(limit)s have joined. The presenter can wipe it."), limit=MAX_GUESTS
                )
            # INSERT OR IGNORE would use up an id, and ids are shown as attendee numbers.
            statement = "INSERT INTO guests (token) SELECT ?1 WHERE ?1 NOT IN (SELECT token FROM guests)"
            writer.execute(statement, (token,))
        return token

    def find_guest(self, token: str) -> Guest | None:
        rows = self._database.fetch_rows("SELECT id, removed FROM guests WHERE token = ?", token)
        return Guest(*rows[0]) if rows else None

    def count_guests(self) -> int:
        return self._database.fetch_rows("SELECT count(*) FROM guests WHERE NOT removed")[0][0]

    def list_removed_guests(self) -> list[int]:
        return [row["id"] for row in self._database.fetch_rows("SELECT id FROM guests WHERE removed")]

    def remove_guest(self, guest_id: int) -> None:
        self._database.execute("UPDATE guests SET removed = 1 WHERE id = ?", guest_id)

    def restore_guest(self, guest_id: int) -> None:
        self._database.execute("UPDATE guests SET removed = 0 WHERE id = ?", guest_id)
