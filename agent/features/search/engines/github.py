"""GitHub's repository search. A token, as the key, raises its limit."""

import httpx

from agent.features.search.engines.contract import Engine, Hit, Kind, Listing, Question

URL = "https://api.github.com/search/repositories"
PAGE_SIZE = 10
MAX_QUERY_LENGTH = 256


def request(question: Question) -> httpx.Request:
    params = {
        "q": question.query.plain[:MAX_QUERY_LENGTH],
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
        Hit(item["html_url"], item["full_name"], item.get("description") or "")
        for item in answer["items"]
    ]
    return Listing(hits, more=question.page * PAGE_SIZE < answer.get("total_count", 0))


ENGINE = Engine("github", "GitHub", "github.com", request, read, kind=Kind.SMALL_INDEX, interval=6)
