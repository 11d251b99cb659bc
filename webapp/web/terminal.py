"""Write to the server's terminal, which may have been closed."""

import sys


def print_line(text: object) -> None:
    """Print and flush `text`. A closed stdout must not fail a request or stop the server."""
    try:
        print(text, flush=True)
    except OSError, ValueError:
        # Otherwise the interpreter flushes the broken stream again on exit, and exits with an error.
        sys.stdout = None
