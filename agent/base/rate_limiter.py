"""Limits how often something may happen."""

import threading

from agent.base.lru import LRUDict

MAX_KEYS = 2000


class RateLimiter:
    """A thread-safe token bucket for each key: `burst` tokens, and one more every `interval`."""

    def __init__(self, burst: float, interval: float) -> None:
        self.burst = burst
        self.interval = interval
        self._buckets: LRUDict[str, tuple[float, float]] = LRUDict(MAX_KEYS)  # Tokens, and when.
        self._lock = threading.Lock()

    def allow(self, now: float, count: int = 1, key: str = "") -> bool:
        """Spend `count` tokens if there are that many, and otherwise none."""
        with self._lock:
            tokens = self._tokens(now, key)
            if tokens >= count:
                self._buckets[key] = tokens - count, now
        return tokens >= count

    def take(self, now: float, wanted: float, key: str = "") -> float:
        """Spend up to `wanted` tokens, and return how many were spent."""
        with self._lock:
            tokens = self._tokens(now, key)
            self._buckets[key] = tokens - min(wanted, tokens), now
        return min(wanted, tokens)

    def reserve(self, now: float, max_wait: float, key: str = "") -> float | None:
        """Book the next token and return the wait for it, or None if that exceeds `max_wait`."""
        with self._lock:
            tokens = self._tokens(now, key)
            wait = max(1 - tokens, 0) * self.interval
            self._buckets[key] = tokens - 1 if wait <= max_wait else tokens, now
        return wait if wait <= max_wait else None

    def wait(self, now: float, key: str = "") -> float:
        """The seconds until there is a token."""
        with self._lock:
            return max(1 - self._tokens(now, key), 0) * self.interval

    def seconds_until_full(self, now: float, key: str = "") -> float:
        return (self.burst - self._tokens(now, key)) * self.interval

    def _tokens(self, now: float, key: str) -> float:
        tokens, at = self._buckets.get(key, (self.burst, now))
        elapsed = max(0, now - at)  # The clock may have been set back.
        return min(self.burst, tokens + elapsed / self.interval) if self.interval else self.burst
