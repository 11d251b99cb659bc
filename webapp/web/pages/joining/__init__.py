"""Signing in and joining: the Presenter link, the Join link and the typed code."""
