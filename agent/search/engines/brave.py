"""The Brave Search API."""

import httpx

from agent.search.engines.contract import Engine, Listing, Question, hits_in
from agent.search.engines.markup import without_markup

URL = "https://api.search.brave.com/res/v1/web/search"
MAX_QUERY_WORDS, MAX_QUERY_LENGTH = 50, 400


def request(question: Question) -> httpx.Request:
    params = {
        "q": " ".join(question.query.text.split()[:MAX_QUERY_WORDS])[:MAX_QUERY_LENGTH],
        "count": "20",
        "offset": str(question.page - 1),
        "country": question.region.upper() or "ALL",
        "search_lang": question.language,
        "safesearch": question.safe,
        "result_filter": "web",
    }
    headers = {"X-Subscription-Token": question.key, "Accept": "application/json"}
    return httpx.Request("GET", URL, params=params, headers=headers)


def read(response: httpx.Response, question: Question) -> Listing:
    answer = response.json()
    if "web" not in answer and answer["type"] == "search":
        return Listing([])
    hits = without_markup(hits_in(answer["web"]["results"], "description"))
    return Listing(hits, more=answer.get("query", {}).get("more_results_available", False))


ENGINE = Engine(
    "brave",
    "Brave",
    "brave.com, under your key",
    request,
    read,
    needs="key",
    advice=((422, "it refused the key, the region or the language"),),
)
