import pytest


@pytest.fixture
def click_next(room):
    """Return a function that performs `next_action`, as a clicker does, and returns the action's name."""

    def click_next():
        activity = room.activities.current
        if action := activity.next_action:
            room.activities.handle_presenter_action(activity.id, action, {})
        return action

    return click_next
