"""Access to the app's lesson player, which the lessons blueprint creates."""

from flask import current_app

from webapp.lessons.player import Player

EXTENSION_KEY = "lesson_player"


def get_player() -> Player:
    return current_app.extensions[EXTENSION_KEY]
