"""How much one site may have the agent do. Whatever a page reports, it could have forged."""

import threading
from dataclasses import dataclass, field

from agent.base.domains import domain_of
from agent.base.lru import LRUDict

MOST_DOMAINS = 2000


@dataclass
class Allowance:
    """For each domain, up to `most` at once, and one more every `seconds`: a token bucket.

    Safe to share between threads.
    """

    most: float
    seconds: float
    _left: LRUDict[str, tuple[float, float]] = field(default_factory=lambda: LRUDict(MOST_DOMAINS))
    _lock: "threading.RLock" = field(default_factory=lambda: threading.RLock())

    def take(self, url: str, wanted: float, now: float) -> float:
        """Spend as much of `wanted` as the page's domain has left, and say how much that was."""
        with self._lock:
            left = self.left(url, now)
            self._left[domain_of(url)] = left - min(wanted, left), now
        return min(wanted, left)

    def admits(self, url: str, now: float, count: int = 1) -> bool:
        """Spend all of `count`, or nothing."""
        with self._lock:
            return self.left(url, now) >= count and self.take(url, count, now) == count

    def left(self, url: str, now: float) -> float:
        with self._lock:
            left, at = self._left.get(domain_of(url), (self.most, now))
        return min(self.most, left + max(0, now - at) / self.seconds)
