"""The Play page: a phone's view of the current activity. The presenter can use it too."""
