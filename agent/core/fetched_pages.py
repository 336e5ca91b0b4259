"""Fetching pages on the agent's initiative, obeying robots.txt and avoiding links that act."""

import httpx

from agent.base.addresses import is_web
from agent.base.fetch import MAX_REDIRECTS, FetchError
from agent.base.privacy import exclusion
from agent.base.worker import Worker
from agent.core.agent import Agent
from agent.core.link_safety import may_change_state
from agent.text.extraction import Page, extract, extract_pdf

MAX_PAGE = 20_000_000
TIMEOUT = 10


async def fetch_page(agent: Agent, url: str) -> Page:
    """Fetch and read an HTML page or a PDF. Raises `Failure`, with a clause that says why not.

    Every redirect passes the same checks as the first address. No cookie is sent.
    """
    for _ in range(MAX_REDIRECTS + 1):
        if reason := exclusion(url, agent.settings.privacy):
            raise FetchError(f"it is left alone ({reason})")
        if may_change_state(url):
            raise FetchError("opening it might change something")
        request = anonymous_request(url, {"Accept": "text/html, application/pdf;q=0.5"})
        await agent.outbound.robots.wait_turn(request.url)
        answer = await agent.outbound.fetcher.fetch(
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


def describe_status(answer: httpx.Response) -> str:
    code = answer.status_code
    return f"the server answered {code} {httpx.codes.get_reason_phrase(code)}".strip()


async def _read(worker: Worker, answer: httpx.Response, url: str) -> Page:
    if not answer.is_success:
        raise FetchError(describe_status(answer))
    kind = answer.headers.get("Content-Type", "text/html").lower()
    if "pdf" in kind:
        return await worker.run(url, extract_pdf, answer.content, url)
    if "html" not in kind:
        raise FetchError("it is neither a web page nor a PDF")
    return await worker.run(url, extract, answer.content, url, kind)
