"""Marginalia's API: a small index of non-commercial pages."""

import httpx

from agent.features.search.engines.contract import Engine, Kind, Listing, Question, hits_in

URL = "https://api2.marginalia-search.com/search"
SHARED_KEY = "public"  # one quota for everyone who has no key, so it is often spent


def request(question: Question) -> httpx.Request:
    params = {
        "query": question.query.text,
        "count": "20",
        "page": str(question.page),
        "nsfw": "0" if question.safe == "off" else "1",
    }
    return httpx.Request("GET", URL, params=params, headers={"API-Key": question.key or SHARED_KEY})


def read(response: httpx.Response, question: Question) -> Listing:
    answer = response.json()
    more = question.page < answer.get("pages", 0)
    return Listing(hits_in(answer["results"], "description"), more)


ENGINE = Engine(
    "marginalia",
    "Marginalia",
    "marginalia-search.com; results are CC BY-NC-SA 4.0",
    request,
    read,
    kind=Kind.SMALL_INDEX,
)
