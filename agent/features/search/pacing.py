"""How soon an engine may be asked again: a burst at once, then one request each interval."""


class Pace:
    def __init__(self, interval: float, burst: int) -> None:
        self._interval = interval
        self._credit = interval * (burst - 1)
        self._due = float("-inf")  # when the next request would go if there were no burst
        self._latest = float("-inf")

    def until_rested(self, now: float) -> float:
        """How long until a request would go out even with no burst."""
        return max(self._due - max(now, self._latest), 0)

    def reserve(self, now: float, patience: float) -> float | None:
        """Take a turn and return the wait for it, or None if that is longer than `patience`.

        >>> pace = Pace(interval=5, burst=2)
        >>> [pace.reserve(0.0, patience=5) for _ in range(4)]
        [0.0, 0.0, 5.0, None]
        """
        self._due -= max(self._latest - now, 0)  # The clock may have been set back.
        self._latest = now
        due = max(self._due, now)
        wait = max(due - self._credit - now, 0.0)
        if wait > patience:
            return None
        self._due = due + self._interval
        return wait
