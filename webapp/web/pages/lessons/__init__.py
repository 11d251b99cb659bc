"""The lesson pages: the list and the printouts, the projector, and the presenter's notes and paired phone."""
