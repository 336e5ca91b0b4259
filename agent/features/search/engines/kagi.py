"""Kagi's API, which charges for each search."""

from typing import Any

import httpx

from agent.features.search.engines.contract import TIME_RANGES, Engine, Listing, Question, hits_in
from agent.features.search.engines.markup import without_markup

URL = "https://kagi.com/api/v1/search"


def request(question: Question) -> httpx.Request:
    body: dict[str, Any] = {
        "query": question.query.text,
        "workflow": "search",
        "page": question.page,
        "safe_search": question.safe != "off",
    }
    filters = {"region": question.region.upper(), "after": str(question.since or "")}
    if chosen := {name: value for name, value in filters.items() if value}:
        body["filters"] = chosen
    headers = {"Authorization": f"Bearer {question.key}"}
    return httpx.Request("POST", URL, json=body, headers=headers)


def read(response: httpx.Response, question: Question) -> Listing:
    hits = hits_in(response.json()["data"].get("search", []), "snippet", "time")
    return Listing(without_markup(hits), more=bool(hits))


ENGINE = Engine(
    "kagi",
    "Kagi",
    "kagi.com, under your key",
    request,
    read,
    needs="key",
    time_ranges=TIME_RANGES,
    advice=((403, "the key may not be used from this address"),),
)
