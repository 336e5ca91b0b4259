"""Wikipedia's search API, in the user's first language."""

from urllib.parse import quote

import httpx

from agent.base.fetch import USER_AGENT
from agent.features.search.engines.contract import (
    Engine,
    Hit,
    Kind,
    Listing,
    NoAnswer,
    Question,
    Status,
)
from agent.text.extraction import plain

PAGE_SIZE = 10
MAX_QUERY_LENGTH = 300


def request(question: Question) -> httpx.Request:
    params = {
        "action": "query",
        "list": "search",
        "srsearch": question.query.plain[:MAX_QUERY_LENGTH],
        "srlimit": str(PAGE_SIZE),
        "sroffset": str((question.page - 1) * PAGE_SIZE),
        "format": "json",
    }
    # With a contact it allows 200 requests a minute, and without one 10.
    headers = {"User-Agent": f"{USER_AGENT} ({question.contact})"} if question.contact else {}
    return httpx.Request("GET", f"{_site(question)}/w/api.php", params=params, headers=headers)


def read(response: httpx.Response, question: Question) -> Listing:
    answer = response.json()
    if "error" in answer:
        status = Status.BLOCKED if answer["error"]["code"] == "ratelimited" else Status.ERROR
        raise NoAnswer(status, answer["error"]["info"])
    found = answer.get("query", {})
    if not found and "batchcomplete" not in answer:
        raise ValueError("not an answer to a search")
    # A search's results come as a list, or as pages that each know their place in it.
    pages = found.get("search") or sorted(found.get("pages", []), key=lambda page: page["index"])
    hits = [
        Hit(_address(page["title"], question), page["title"], plain(page.get("snippet", "")))
        for page in pages
    ]
    # It also suggests another spelling of many a word that is right.
    correction = "" if hits else found.get("searchinfo", {}).get("suggestion", "")
    return Listing(hits, more="continue" in answer, correction=correction)


def _site(question: Question) -> str:
    return f"https://{question.language}.wikipedia.org"


def _address(title: str, question: Question) -> str:
    # Escaped as Wikipedia does it, so that other engines' links to the article are the same.
    return f"{_site(question)}/wiki/{quote(title.replace(' ', '_'), safe=';@$!*(),/~:')}"


ENGINE = Engine(
    "wikipedia",
    "Wikipedia",
    "wikipedia.org; text is CC BY-SA",
    request,
    read,
    kind=Kind.ENCYCLOPEDIA,
    interval=6,
)
