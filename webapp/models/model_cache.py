"""Memoize a function of a model for the lifetime of that model."""

import threading
from collections.abc import Callable
from functools import wraps
from weakref import WeakKeyDictionary

from webapp.models.model import Model


def cache_per_model[Result](function: Callable[[Model], Result]) -> Callable[[Model], Result]:
    """Concurrent callers wait for one call of `function`. A result that refers to its model would never be freed."""
    results: WeakKeyDictionary[Model, Result] = WeakKeyDictionary()
    locks: WeakKeyDictionary[Model, threading.Lock] = WeakKeyDictionary()

    @wraps(function)
    def wrapper(model: Model) -> Result:
        with locks.setdefault(model, threading.Lock()):
            if model not in results:
                results[model] = function(model)
            return results[model]

    return wrapper
