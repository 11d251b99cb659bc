"""Conditional polling: a page sends the version that it has as `seen`, and gets status 204 if that is current."""

from flask import request

type EmptyReply = tuple[str, int, dict[str, str]]

NO_CHANGE: EmptyReply = "", 204, {}
# The reply to a presenter's action. Its event triggers the page's polls immediately.
ROOM_CHANGED: EmptyReply = "", 204, {"HX-Trigger": "room-changed"}


def redirect_htmx(path: str) -> EmptyReply:
    return "", 204, {"HX-Redirect": path}


def get_unchanged_reply(version: str, group_id: str) -> EmptyReply | None:
    """Return None if the caller must render `version`. A page that predates `group_id` is told to reload."""
    seen = request.args.get("seen", "")
    if seen and group_id not in seen:
        return "", 204, {"HX-Refresh": "true"}
    return NO_CHANGE if seen == version else None
