"""Keenable's API, which has a tier that needs no key."""

import httpx

from agent.features.search.engines.contract import TIME_RANGES, Engine, Hit, Listing, Question
from agent.features.search.engines.dates import day_of

URL = "https://api.keenable.ai/v1/search"
GENERATED = "https://cards.keenable.ai/"  # answers that it wrote itself, and that expire


def request(question: Question) -> httpx.Request:
    body = {"query": question.query.text, "max_results": 20}
    if question.safe == "strict":
        body["safety_mode"] = "strict"
    if question.since:
        body["published_after"] = str(question.since)
    headers = {"X-Keenable-Title": "personal-searcher"}
    if question.key:
        return httpx.Request("POST", URL, json=body, headers=headers | {"X-API-Key": question.key})
    return httpx.Request("POST", f"{URL}/public", json=body, headers=headers)


def read(response: httpx.Response, question: Question) -> Listing:
    hits = (
        Hit(
            item.get("url") or "",
            item.get("title") or "",
            item.get("description") or item.get("snippet") or "",
            day_of(item.get("published_at")),
        )
        for item in response.json()["results"]
    )
    return Listing([hit for hit in hits if not hit.url.startswith(GENERATED)])


ENGINE = Engine(
    "keenable",
    "Keenable",
    "keenable.ai, which logs keyless queries",
    request,
    read,
    interval=4,
    time_ranges=TIME_RANGES,
)
