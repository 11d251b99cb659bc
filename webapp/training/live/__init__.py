"""Training runs that the pages can watch, pause and step."""
