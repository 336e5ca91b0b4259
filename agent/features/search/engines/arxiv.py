"""arXiv's API, which answers in Atom."""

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
from agent.features.search.engines.markup import soup_of, text_of
from agent.text.query import tokens

URL = "https://export.arxiv.org/api/query"
PAGE_SIZE = 10


def request(question: Question) -> httpx.Request:
    terms = [f"all:{word}" for word in tokens(question.query.plain)]
    if since := question.since:  # A range must have an end.
        terms.append(f"submittedDate:[{since:%Y%m%d}0000 TO {since.year + 2}12312359]")
    params = {
        "search_query": " AND ".join(terms),
        "start": str((question.page - 1) * PAGE_SIZE),
        "max_results": str(PAGE_SIZE),
        "sortBy": "relevance",
    }
    return httpx.Request("GET", URL, params=params)


def read(response: httpx.Response, question: Question) -> Listing:
    feed = soup_of(response, "xml")
    if not feed.select_one("feed"):
        raise ValueError("not a feed")
    hits = []
    for entry in feed.select("entry"):
        if "/api/errors" in text_of(entry, "id"):
            raise NoAnswer(Status.ERROR, text_of(entry, "summary"))
        link = entry.select('link[rel="alternate"]')[0]
        title, summary = text_of(entry, "title"), text_of(entry, "summary")
        hits.append(Hit(str(link["href"]), title, summary, day_of(text_of(entry, "published"))))
    return Listing(hits, more=len(hits) == PAGE_SIZE)


ENGINE = Engine(
    "arxiv",
    "arXiv",
    "arxiv.org, whose open metadata this uses",
    request,
    read,
    kind=Kind.SMALL_INDEX,
    interval=3,
    time_ranges=TIME_RANGES,
)
