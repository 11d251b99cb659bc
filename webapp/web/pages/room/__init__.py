"""The presenter's side of the room."""
