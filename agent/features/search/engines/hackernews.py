"""Hacker News stories, through Algolia's API."""

from typing import Any

import httpx

from agent.features.search.engines.contract import TIME_RANGES, Engine, Hit, Kind, Listing, Question
from agent.features.search.engines.dates import day_of
from agent.text.extraction import plain

URL = "https://hn.algolia.com/api/v1/search"


def request(question: Question) -> httpx.Request:
    params = {
        "query": question.query.plain,
        "tags": "story",
        "hitsPerPage": "10",
        "page": str(question.page - 1),
    }
    if question.since:
        params["numericFilters"] = f"created_at_i>{question.since_seconds}"
    return httpx.Request("GET", URL, params=params)


def read(response: httpx.Response, question: Question) -> Listing:
    answer = response.json()
    more = question.page < answer.get("nbPages", 0)
    return Listing([_hit(story) for story in answer["hits"]], more)


def _hit(story: dict[str, Any]) -> Hit:
    url = story.get("url") or f"https://news.ycombinator.com/item?id={story['objectID']}"
    text = plain(story.get("story_text") or "")
    return Hit(url, story.get("title") or "", text, day_of(story.get("created_at_i")))


ENGINE = Engine(
    "hackernews",
    "Hacker News",
    "algolia.com",
    request,
    read,
    kind=Kind.SMALL_INDEX,
    time_ranges=TIME_RANGES,
)
