"""How much one site may have the agent do. Whatever a page reports, it could have forged."""

from dataclasses import dataclass, field

from agent.recent import Recent

MOST_SITES = 2000


@dataclass
class Allowance:
    """For each site, up to `most` at once, and one more every `seconds`: a token bucket."""

    most: float
    seconds: float
    _left: Recent[str, tuple[float, float]] = field(default_factory=lambda: Recent(MOST_SITES))

    def take(self, site: str, wanted: float, now: float) -> float:
        """Spend as much of `wanted` as the site has left, and say how much that was."""
        left = self.left(site, now)
        self._left[site] = left - min(wanted, left), now
        return min(wanted, left)

    def admits(self, site: str, now: float, count: int = 1) -> bool:
        """Spend all of `count`, or nothing."""
        return self.left(site, now) >= count and self.take(site, count, now) == count

    def left(self, site: str, now: float) -> float:
        left, at = self._left.get(site, (self.most, now))
        return min(self.most, left + max(0, now - at) / self.seconds)
