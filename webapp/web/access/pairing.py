"""Pair the presenter's phone. Anyone can scan the QR code, so the presenter confirms a code on both screens."""

import hashlib
import secrets
import threading
import time
from dataclasses import dataclass, field

from flask import current_app

from webapp.room.random_keys import matches_secret
from webapp.room.room import Room
from webapp.web.app_state import get_app_state

PAIRED_COOKIE = "glassnet-paired"
SETTING_KEY = "paired_phone"
OFFER_TIMEOUT_SECONDS = 300


@dataclass
class Offer:
    # The offer expires when the room's presenter secret is no longer this one.
    presenter_secret: str
    key: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    created_at: float = field(default_factory=time.monotonic)
    # Set when a phone claims the offer: the value of its cookie, and the code that both screens show.
    token: str = ""
    code: str = ""


class Pairing:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._offer: Offer | None = None
        self._lock = threading.Lock()

    @property
    def offer(self) -> Offer | None:
        """The latest offer, unless it has expired."""
        offer = self._offer
        if offer is None or time.monotonic() >= offer.created_at + OFFER_TIMEOUT_SECONDS:
            return None
        return offer if offer.presenter_secret == self._room.keys.presenter_secret else None

    def create_offer(self) -> None:
        """Replace the offer. A phone that is already paired stays so until `confirm_offer` succeeds."""
        self._offer = Offer(self._room.keys.presenter_secret)

    def claim_offer(self, key: str) -> str | None:
        """Return a token to the first caller with the offer's `key`. It is not valid before `confirm_offer`."""
        with self._lock:
            offer = self.offer
            if not offer or offer.token or not matches_secret(key, offer.key):
                return None
            offer.code = f"{secrets.randbelow(10_000):04}"
            offer.token = secrets.token_urlsafe(24)
            return offer.token

    def get_code(self, token: str) -> str | None:
        offer = self.offer
        return offer.code if offer and offer.token and matches_secret(token, offer.token) else None

    def confirm_offer(self, code: str) -> bool:
        """Pair the phone that claimed the offer if `code` is the one that it shows. Return whether it was."""
        offer = self.offer
        if not (offer and offer.token and matches_secret(code, offer.code)):
            return False
        self._room.database.set_setting(SETTING_KEY, self._hash_token(offer.token))
        self._offer = None
        return True

    def is_paired(self, token: str) -> bool:
        return bool(token) and matches_secret(
            self._hash_token(token), self._room.database.get_setting(SETTING_KEY) or ""
        )

    def _hash_token(self, token: str) -> str:
        """The hash includes the presenter secret, so replacing that secret ends the pairing."""
        return hashlib.sha256(f"{self._room.keys.presenter_secret} {token}".encode()).hexdigest()


def get_pairing() -> Pairing:
    return current_app.extensions.setdefault("pairing", Pairing(get_app_state().room))
