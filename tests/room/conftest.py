import pytest

from tests.support.room import Phone, Presenter


@pytest.fixture
def room(room_app):
    return room_app.extensions["glassnet"].room


@pytest.fixture
def presenter(visitor):
    return Presenter(visitor("presenter"))


@pytest.fixture
def join(visitor):
    return lambda: Phone(visitor("guest"))


@pytest.fixture
def phone(join):
    return join()
