"""The bits page: four switches, and a network small enough to draw whole.

To add a page, copy this package and templates/bits, and list the new blueprint in webapp/web/blueprints.py.

state.py   parses the query string into a frozen dataclass, and is the only list of the page's URL fields.
view.py    computes a view model from that state. Templates receive it as `view`, and only format it.
routes.py  connects the two to paths and templates.
"""
