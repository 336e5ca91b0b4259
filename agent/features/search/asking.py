"""One request to one engine, and what its response comes to."""

import asyncio
import time
from dataclasses import replace

import httpx

from agent.base.addresses import is_web
from agent.base.fetch import Fetcher, FetchError, FetchTimeout, TooManyRedirects, retry_after
from agent.features.search.challenges import is_challenge
from agent.features.search.engines.contract import Engine, Hit, Listing, NoAnswer, Question, Status
from agent.features.search.engines.dates import split_date
from agent.features.search.engines.markup import CHALLENGE
from agent.text.query import one_line, tokens

MAX_BYTES = 3_000_000  # the largest real answer is a tenth of this
MAX_PARTS = 20_000  # tags and objects, which take the time to parse; real pages have 4,000
MAX_HITS = 100
MAX_TITLE, MAX_SNIPPET = 200, 400  # together they are a short text, whose description is cached
REFUSALS = {
    202: CHALLENGE,
    402: "its quota is spent",
    403: "it turns this client away",
    429: "it has had too many requests",
}
RATE_LIMIT_REST = 120.0  # seconds, for an engine that gives no Retry-After
# What an adapter meets when a response does not have the shape that it expects.
PARSE_ERRORS = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


async def ask(
    fetcher: Fetcher, engine: Engine, question: Question, *, url: str, timeout: float
) -> Listing:
    """The engine's results, or `NoAnswer`. `url` is the user's own address for it, if any."""
    request = engine.request(question)
    request.headers.setdefault("Accept-Language", question.locale)
    try:
        if url:
            _readdress(request, httpx.URL(url))
        response = await fetcher.fetch(request, limit=MAX_BYTES, timeout=timeout, trusted=bool(url))
    except FetchTimeout as error:
        raise NoAnswer(Status.TIMEOUT, str(error)) from error
    except (FetchError, httpx.InvalidURL) as error:
        is_block = isinstance(error, TooManyRedirects) and engine.blocks_by_looping
        raise NoAnswer(Status.BLOCKED if is_block else Status.ERROR, str(error)) from error
    return await asyncio.to_thread(interpret, engine, response, question)


def interpret(engine: Engine, response: httpx.Response, question: Question) -> Listing:
    """Tell results from an empty list, a block, an error and a page that is none of these."""
    try:
        return _listing(engine, response, question)
    except NoAnswer as failure:
        if is_challenge(response):
            raise NoAnswer(Status.BLOCKED, CHALLENGE, failure.rest) from None
        raise


def _listing(engine: Engine, response: httpx.Response, question: Question) -> Listing:
    code = response.status_code
    if code == httpx.codes.UNAUTHORIZED:
        raise NoAnswer(Status.ERROR, "it refused the key", in_settings=True)
    if advice := dict(engine.advice).get(code):
        raise NoAnswer(Status.ERROR, advice, in_settings=engine.needs == "key")
    if code in REFUSALS:
        raise NoAnswer(Status.BLOCKED, REFUSALS[code], _retry_after(response))
    if response.content.count(b"<") + response.content.count(b"{") > MAX_PARTS:
        raise NoAnswer(Status.UNRECOGNISED, "its answer was far too long for a list of results")
    try:
        listing = engine.read(response, question)
    except PARSE_ERRORS:
        listing = None
    if not response.is_success:
        raise NoAnswer(Status.ERROR, f"it answered with HTTP {code}", _retry_after(response))
    hits = [_dated(tidy(h)) for h in listing.hits[:MAX_HITS] if _is_valid(h)] if listing else []
    if listing is None or (listing.hits and not hits):
        raise NoAnswer(Status.UNRECOGNISED, "its answer was not in the expected form")
    correction = one_line(listing.correction) if isinstance(listing.correction, str) else ""
    if len(correction) > MAX_TITLE or tokens(correction) == tokens(question.query.text):
        correction = ""
    return replace(listing, hits=hits, rest=max(0, listing.rest), correction=correction)


def _readdress(request: httpx.Request, base: httpx.URL) -> None:
    """Replace scheme, host and port. A path in `base` is where the engine is mounted."""
    mount = base.path.rstrip("/").removesuffix(request.url.path.rstrip("/"))
    request.url = base.copy_with(path=mount + request.url.path, query=request.url.query or None)
    request.headers["Host"] = base.netloc.decode()


def _retry_after(response: httpx.Response) -> float:
    if (seconds := retry_after(response, time.time())) is not None:
        return max(seconds, 1)
    is_spent = response.headers.get("X-RateLimit-Remaining") == "0"  # GitHub says so with a 403.
    is_limited = is_spent or response.status_code == httpx.codes.TOO_MANY_REQUESTS
    return RATE_LIMIT_REST if is_limited else 0


def _is_valid(hit: Hit) -> bool:
    fields = (hit.url, hit.title, hit.snippet)
    return all(isinstance(field, str) for field in fields) and is_web(hit.url.strip())


def tidy(hit: Hit) -> Hit:
    url = hit.url.strip()
    title = _cut(hit.title, MAX_TITLE) or _cut(url, MAX_TITLE)
    return replace(hit, url=url, title=title, snippet=_cut(hit.snippet, MAX_SNIPPET))


def _dated(hit: Hit) -> Hit:
    day, snippet = split_date(hit.snippet)
    return replace(hit, snippet=snippet, published=hit.published or day)


def _cut(text: str, length: int) -> str:
    text = one_line(text[: 4 * length])
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"
