"""The base classes and components of activities. Start with `activity.py`."""
