"""The server's command-line options."""

from dataclasses import dataclass
from pathlib import Path

from webapp.errors import InputError
from webapp.translations import N_
from webapp.web.addresses import is_loopback


@dataclass(frozen=True)
class ServerOptions:
    host: str | None = None
    port: int | None = None
    data_dir: str | Path | None = None
    room: bool = False
    public_url: str | None = None
    open_browser: bool = False
    lesson: Path | None = None
    kiosk: bool = False

    def __post_init__(self) -> None:
        if self.kiosk and (self.allows_guests or self.lesson):
            raise InputError(
                N_("--kiosk cannot be combined with --room, --public-url, --lesson or a --host other than loopback.")
            )

    @property
    def listen_host(self) -> str:
        return self.host or ("0.0.0.0" if self.room else "127.0.0.1")

    @property
    def allows_guests(self) -> bool:
        """Whether another device can connect, in which case roles are enforced."""
        return self.room or bool(self.public_url) or not is_loopback(self.listen_host)
