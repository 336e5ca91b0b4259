"""Pages that the agent fetches by itself: politely, anonymously, and never to act."""

import asyncio
import time
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import httpx

from agent.addresses import is_web
from agent.fetch import MAX_REDIRECTS, USER_AGENT, FetchError
from agent.newspaper.links import acts
from agent.privacy import exclusion
from agent.service.agent import Agent
from agent.service.outbound import Outbound
from agent.text.extraction import Page, extract, extract_pdf
from agent.worker import Worker

MAX_PAGE = 5_000_000
MAX_ROBOTS = 512_000  # RFC 9309 asks for 500 KiB at least.
TIMEOUT = 10
ROBOTS_KEPT = 3600
PAUSE = 0.5  # Seconds between two requests to one site, unless its robots.txt asks for more.
LONGEST_PAUSE = 30
SITES_KEPT = 256


@dataclass
class _Site:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    robots: Any = None
    robots_expire: float = 0
    free_at: float = 0


class Manners:
    """What each site's robots.txt allows, and when it may be asked again."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._site = lru_cache(SITES_KEPT)(lambda scheme, host: _Site())

    async def wait_turn(self, url: httpx.URL) -> None:
        site = self._site(url.scheme, url.netloc)
        async with site.turn:
            if time.monotonic() >= site.robots_expire:
                site.robots = await self._robots(url.join("/robots.txt"))
                site.robots_expire = time.monotonic() + ROBOTS_KEPT
            if not site.robots.can_fetch(str(url), USER_AGENT):
                raise FetchError("the site's robots.txt forbids it")
            if (pause := site.free_at - time.monotonic()) > LONGEST_PAUSE:
                raise FetchError("the site's robots.txt asks for a long pause")
            await asyncio.sleep(pause)
            site.free_at = time.monotonic() + max(PAUSE, site.robots.crawl_delay(USER_AGENT) or 0)

    async def _robots(self, url: httpx.URL) -> Any:
        from protego import Protego

        fetcher = self._agent.part(Outbound).fetcher
        answer = await fetcher.fetch(httpx.Request("GET", url), limit=MAX_ROBOTS, timeout=TIMEOUT)
        if answer.is_server_error or answer.status_code == httpx.codes.TOO_MANY_REQUESTS:
            raise FetchError("the site's robots.txt could not be read")
        rules = answer.content.decode("utf-8-sig", "replace") if answer.is_success else ""
        return await asyncio.to_thread(Protego.parse, rules)


async def fetch_page(agent: Agent, url: str) -> Page:
    """Fetch and read an HTML page or a PDF. Raises `Failure`, with a clause that says why not.

    Every redirect is judged as the first address was. No cookie is sent.
    """
    for _ in range(MAX_REDIRECTS + 1):
        if reason := exclusion(url, agent.settings.privacy):
            raise FetchError(f"it is left alone ({reason})")
        if acts(url):
            raise FetchError("opening it might change something")
        request = anonymous_request(url, {"Accept": "text/html, application/pdf;q=0.5"})
        await agent.part(Manners).wait_turn(request.url)
        answer = await agent.part(Outbound).fetcher.fetch(
            request, limit=MAX_PAGE, timeout=TIMEOUT, follow_redirects=False
        )
        if not answer.has_redirect_location:
            return await _read(agent.worker, answer, url)
        url = str(request.url.join(answer.headers["Location"]))
    raise FetchError("it redirects without end")


def anonymous_request(url: str, headers: dict[str, str]) -> httpx.Request:
    if not is_web(url):
        raise FetchError("it is not a web address")
    try:
        return httpx.Request("GET", url, headers=headers)
    except (httpx.InvalidURL, ValueError) as error:
        raise FetchError("it is not a web address") from error


def refusal_in(answer: httpx.Response) -> str:
    code = answer.status_code
    return f"the server answered {code} {httpx.codes.get_reason_phrase(code)}".strip()


async def _read(worker: Worker, answer: httpx.Response, url: str) -> Page:
    if not answer.is_success:
        raise FetchError(refusal_in(answer))
    kind = answer.headers.get("Content-Type", "text/html").lower()
    if "pdf" in kind:
        return await worker.run(url, extract_pdf, answer.content, url)
    if "html" not in kind:
        raise FetchError("it is neither a web page nor a PDF")
    return await worker.run(url, extract, answer.content, url, kind)
