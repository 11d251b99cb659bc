"""A token bucket rate limiter, with one bucket for each key."""

import threading
import time
from collections.abc import Callable, Hashable

# The least recently used bucket is evicted above this count.
MAX_BUCKETS = 10_000


class RateLimit:
    def __init__(self, burst: float, per_second: float, clock: Callable[[], float] = time.monotonic) -> None:
        """A bucket holds at most `burst` tokens, and gains `per_second` tokens each second."""
        self._burst = burst
        self._per_second = per_second
        self._clock = clock
        self._buckets: dict[Hashable, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def try_acquire(self, key: Hashable, cost: float = 1) -> bool:
        """Return whether `key`'s bucket has a token. If so, subtract `cost`, which may leave it negative."""
        with self._lock:
            now = self._clock()
            tokens, updated_at = self._buckets.pop(key, (self._burst, now))
            tokens = min(self._burst, tokens + (now - updated_at) * self._per_second)
            self._buckets[key] = (tokens - cost if tokens >= 1 else tokens, now)
            if len(self._buckets) > MAX_BUCKETS:
                del self._buckets[next(iter(self._buckets))]
        return tokens >= 1
