"""How much one site may have the agent do. Whatever a page reports, it could have forged."""

from dataclasses import dataclass, field

from publicsuffix2 import get_sld

from agent.addresses import host_of
from agent.recent import Recent

MOST_DOMAINS = 2000


@dataclass
class Allowance:
    """For each domain, up to `most` at once, and one more every `seconds`: a token bucket."""

    most: float
    seconds: float
    _left: Recent[str, tuple[float, float]] = field(default_factory=lambda: Recent(MOST_DOMAINS))

    def take(self, url: str, wanted: float, now: float) -> float:
        """Spend as much of `wanted` as the page's domain has left, and say how much that was."""
        left = self.left(url, now)
        self._left[_domain(url)] = left - min(wanted, left), now
        return min(wanted, left)

    def admits(self, url: str, now: float, count: int = 1) -> bool:
        """Spend all of `count`, or nothing."""
        return self.left(url, now) >= count and self.take(url, count, now) == count

    def left(self, url: str, now: float) -> float:
        left, at = self._left.get(_domain(url), (self.most, now))
        return min(self.most, left + max(0, now - at) / self.seconds)


def _domain(url: str) -> str:
    """The name that was registered, since its owner can make up any number of hosts under it.

    >>> _domain("https://a.b.shop.co.uk/"), _domain("https://a.b.shop.example/")
    ('shop.co.uk', 'shop.example')
    """
    host = host_of(url)
    return get_sld(host, strict=True) or ".".join(host.split(".")[-2:])
