"""The JSON output of the user's own SearXNG."""

import httpx

from agent.features.search.engines.contract import (
    TIME_RANGES,
    Engine,
    Listing,
    NoAnswer,
    Question,
    Status,
    hits_in,
)

URL = "http://127.0.0.1:8888/search"  # the address is always replaced by the user's
SAFE = {"off": "0", "moderate": "1", "strict": "2"}


def request(question: Question) -> httpx.Request:
    params = {
        "q": question.without_bangs,
        "format": "json",
        "pageno": str(question.page),
        "language": question.locale,
        "safesearch": SAFE[question.safe],
    }
    if question.time:
        params["time_range"] = question.time
    return httpx.Request("GET", URL, params=params)


def read(response: httpx.Response, question: Question) -> Listing:
    if response.is_success and b"<html" in response.content[:1000].lower().partition(b"{")[0]:
        raise NoAnswer(Status.BLOCKED, "it sent a web page in place of results")
    answer = response.json()
    hits = hits_in(answer["results"], "content", "publishedDate")
    if not hits and (failures := answer.get("unresponsive_engines")):
        names = ", ".join(name for name, _ in failures)
        raise NoAnswer(Status.ERROR, f"its own engines failed: {names}")
    corrections = answer.get("corrections") or [""]
    return Listing(hits, more=bool(hits), correction=corrections[0])


ENGINE = Engine(
    "searxng",
    "SearXNG",
    "your instance, and the engines that it asks",
    request,
    read,
    needs="url",
    time_ranges=TIME_RANGES,
    advice=((403, "JSON is switched off: add json to search.formats in its settings.yml"),),
)
