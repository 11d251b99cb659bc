"""Attendees, the current activity, drawings and answers, kept in SQLite."""
