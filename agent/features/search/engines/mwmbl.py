"""Mwmbl's API: a small, independent index of uneven quality."""

from typing import Any

import httpx

from agent.features.search.engines.contract import Engine, Hit, Kind, Listing, Question

URL = "https://api.mwmbl.org/api/v1/search/"


def request(question: Question) -> httpx.Request:
    return httpx.Request("GET", URL, params={"s": question.query.plain})


def read(response: httpx.Response, question: Question) -> Listing:
    items = response.json()
    if not isinstance(items, list):
        raise TypeError("not a list of results")
    return Listing(
        [
            Hit(item.get("url") or "", _joined(item.get("title")), _joined(item.get("extract")))
            for item in items
        ]
    )


def _joined(pieces: list[dict[str, Any]] | None) -> str:
    return "".join(piece["value"] for piece in pieces or [])


ENGINE = Engine(
    "mwmbl",
    "Mwmbl",
    "mwmbl.org; results are CC BY-NC-SA 4.0",
    request,
    read,
    kind=Kind.SMALL_INDEX,
    interval=10,
)
