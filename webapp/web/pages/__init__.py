"""One package a page: routes.py, state.py for its URL fields, and view.py for its view model."""
