"""One module for each kind of activity. `base` has what several kinds share.

To add a kind, copy a module and its directory in templates/activities/, and add a line to `registry.py`.
"""
