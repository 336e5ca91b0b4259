"""Obeying robots.txt, and pausing between requests to one site."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import httpx

from agent.base.fetch import USER_AGENT, Fetcher, FetchError
from agent.base.rate_limiter import RateLimiter

MAX_ROBOTS = 512_000  # RFC 9309 asks for 500 KiB at least.
TIMEOUT = 10
ROBOTS_KEPT = 3600
PAUSE = 0.5  # Seconds between two requests to one site, unless its robots.txt asks for more.
LONGEST_PAUSE = 30
SITES_KEPT = 256


@dataclass
class _Site:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    robots: Any = None
    robots_expire: float = 0
    limiter: RateLimiter = field(default_factory=lambda: RateLimiter(1, PAUSE))


class RobotsPolicy:
    """What each site's robots.txt allows, and when it may be asked again."""

    def __init__(self, fetcher: Callable[[], Fetcher]) -> None:
        self._fetcher = fetcher
        self._site = lru_cache(SITES_KEPT)(lambda scheme, host: _Site())

    async def wait_turn(self, url: httpx.URL) -> None:
        site = self._site(url.scheme, url.netloc)
        async with site.lock:
            if time.monotonic() >= site.robots_expire:
                site.robots = await self._robots(url.join("/robots.txt"))
                site.robots_expire = time.monotonic() + ROBOTS_KEPT
                site.limiter.interval = max(PAUSE, site.robots.crawl_delay(USER_AGENT) or 0)
            if not site.robots.can_fetch(str(url), USER_AGENT):
                raise FetchError("the site's robots.txt forbids it")
            if (pause := site.limiter.reserve(time.monotonic(), LONGEST_PAUSE)) is None:
                raise FetchError("the site's robots.txt asks for a long pause")
            await asyncio.sleep(pause)

    async def _robots(self, url: httpx.URL) -> Any:
        from protego import Protego

        request = httpx.Request("GET", url)
        answer = await self._fetcher().fetch(request, limit=MAX_ROBOTS, timeout=TIMEOUT)
        if answer.is_server_error or answer.status_code == httpx.codes.TOO_MANY_REQUESTS:
            raise FetchError("the site's robots.txt could not be read")
        rules = answer.content.decode("utf-8-sig", "replace") if answer.is_success else ""
        return await asyncio.to_thread(Protego.parse, rules)
