"""Stack Overflow questions, through Stack Exchange's API."""

from html import unescape

import httpx

from agent.features.search.engines.contract import (
    TIME_RANGES,
    Engine,
    Hit,
    Kind,
    Listing,
    NoAnswer,
    Question,
    Status,
)
from agent.features.search.engines.dates import day_of

URL = "https://api.stackexchange.com/2.3/search/advanced"
THROTTLED = 502  # its own code for that, sent with HTTP 400


def request(question: Question) -> httpx.Request:
    params = {
        "q": question.query.plain,
        "site": "stackoverflow",
        "sort": "relevance",
        "order": "desc",
        "page": str(question.page),
        "pagesize": "10",
    }
    if question.since:
        params["fromdate"] = str(question.since_seconds)
    if question.key:
        params["key"] = question.key
    return httpx.Request("GET", URL, params=params)


def read(response: httpx.Response, question: Question) -> Listing:
    answer = response.json()
    if "error_id" in answer:
        status = Status.BLOCKED if answer["error_id"] == THROTTLED else Status.ERROR
        raise NoAnswer(status, answer["error_message"])
    hits = [
        Hit(
            item["link"],
            unescape(item["title"]),
            ", ".join(item.get("tags", [])),
            day_of(item.get("creation_date")),
        )
        for item in answer["items"]
    ]
    return Listing(hits, more=answer.get("has_more", False), rest=float(answer.get("backoff", 0)))


ENGINE = Engine(
    "stackexchange",
    "Stack Overflow",
    "stackexchange.com; text is CC BY-SA",
    request,
    read,
    kind=Kind.SMALL_INDEX,
    time_ranges=TIME_RANGES,
)
