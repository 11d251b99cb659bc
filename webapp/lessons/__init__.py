"""Lessons: the TOML file format, its validation, and the player that steps through a lesson. No Flask."""
