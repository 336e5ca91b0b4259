"""GitHub's repository search. A token, as the key, raises its limit."""

import httpx

from agent.features.search.engines.contract import TIME_RANGES, Engine, Hit, Kind, Listing, Question
from agent.features.search.engines.dates import day_of

URL = "https://api.github.com/search/repositories"
PAGE_SIZE = 10
MAX_QUERY_LENGTH = 256


def request(question: Question) -> httpx.Request:
    recent = f" pushed:>={question.since}" if question.since else ""
    params = {
        "q": question.query.plain[:MAX_QUERY_LENGTH] + recent,
        "per_page": str(PAGE_SIZE),
        "page": str(question.page),
    }
    headers = {"Accept": "application/vnd.github+json"}
    if question.key:
        headers["Authorization"] = f"Bearer {question.key}"
    return httpx.Request("GET", URL, params=params, headers=headers)


def read(response: httpx.Response, question: Question) -> Listing:
    answer = response.json()
    hits = [
        Hit(
            item["html_url"],
            item["full_name"],
            item.get("description") or "",
            day_of(item.get("pushed_at")),
        )
        for item in answer["items"]
    ]
    return Listing(hits, more=question.page * PAGE_SIZE < answer.get("total_count", 0))


ENGINE = Engine(
    "github",
    "GitHub",
    "github.com",
    request,
    read,
    kind=Kind.SMALL_INDEX,
    interval=6,
    time_ranges=TIME_RANGES,
)
