"""Glassnet: a neural network that a room can see through."""

# These load Flask and SciPy, which most commands and the training process do not need.
__lazy_modules__ = ["flask", "webapp.network.notebook", "webapp.web.app", "webapp.web.server_options"]

from pathlib import Path

from flask import Flask

from webapp.network.notebook import NeuralNetwork
from webapp.web.app import build_app
from webapp.web.server_options import ServerOptions

__all__ = ["NeuralNetwork", "create_app"]


def create_app(data_dir: str | Path | None = None, *, room: bool = False, public_url: str | None = None) -> Flask:
    """Return the WSGI application. The arguments are those of the flags `--data-dir`, `--room` and `--public-url`."""
    return build_app(ServerOptions(data_dir=data_dir, room=room, public_url=public_url))
