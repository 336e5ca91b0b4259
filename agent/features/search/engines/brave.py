"""The Brave Search API."""

import httpx

from agent.features.search.engines.contract import TIME_RANGES, Engine, Listing, Question, hits_in
from agent.features.search.engines.markup import without_markup

URL = "https://api.search.brave.com/res/v1/web/search"
MAX_QUERY_WORDS, MAX_QUERY_LENGTH = 50, 400
# It refuses the usual codes of these languages. A locale comes before its language.
LANGUAGES = {
    "ja": "jp", "nn": "nb", "no": "nb", "pt": "pt-br", "pt-PT": "pt-pt", "zh": "zh-hans",
    "zh-HK": "zh-hant", "zh-TW": "zh-hant",
}  # fmt: skip


def request(question: Question) -> httpx.Request:
    language = LANGUAGES.get(question.language, question.language)
    params = {
        "q": " ".join(question.query.text.split()[:MAX_QUERY_WORDS])[:MAX_QUERY_LENGTH],
        "count": "20",
        "offset": str(question.page - 1),
        "country": question.region.upper() or "ALL",
        "search_lang": LANGUAGES.get(question.locale, language),
        "safesearch": question.safe,
        "result_filter": "web",
    }
    if question.time:
        params["freshness"] = f"p{question.time[0]}"
    headers = {"X-Subscription-Token": question.key, "Accept": "application/json"}
    return httpx.Request("GET", URL, params=params, headers=headers)


def read(response: httpx.Response, question: Question) -> Listing:
    answer = response.json()
    if "web" not in answer and answer["type"] == "search":
        return Listing([])
    hits = without_markup(hits_in(answer["web"]["results"], "description", "page_age"))
    query = answer.get("query", {})
    more = query.get("more_results_available", False)
    return Listing(hits, more, correction=query.get("altered") or "")


ENGINE = Engine(
    "brave",
    "Brave",
    "brave.com, under your key",
    request,
    read,
    needs="key",
    time_ranges=TIME_RANGES,
    advice=((422, "it refused the key, the region or the language"),),
)
