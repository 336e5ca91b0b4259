"""Bing's result page, or the same as RSS. Only the first page can be had without JavaScript."""

import httpx

from agent.features.search.engines.contract import Engine, Hit, Listing, Question
from agent.features.search.engines.markup import BROWSER, checked, hit_at, soup_of, text_of

URL = "https://www.bing.com/search"
DECOY_REGIONS = {"", "us", "cn", "ru"}  # naming one of these brings unrelated results every time
FILTERS = {"day": 'ex1:"ez1"', "week": 'ex1:"ez2"', "month": 'ex1:"ez3"'}


def request(question: Question) -> httpx.Request:
    params = {"q": question.query.text, "setlang": question.language, "adlt": question.safe}
    if question.region not in DECOY_REGIONS:
        params["cc"] = question.region
    if question.time:
        params["filters"] = FILTERS[question.time]
    return httpx.Request("GET", URL, params=params, headers=BROWSER)


def read(response: httpx.Response, question: Question) -> Listing:
    if b"<rss" in response.content[:200]:
        return _read_feed(response)
    page = soup_of(response)
    for icon in page.select("span.algoSlug_icon"):
        icon.decompose()
    hits = (
        hit_at(
            result.select_one("h2 a"),
            URL,
            text_of(result, "h2"),
            text_of(result, ".b_caption p") or text_of(result, "p"),
        )
        for result in page.select("#b_results > li.b_algo")
    )
    found = checked(hits, page, blocked="div.captcha, #turnstile-widget", empty="li.b_no")
    return Listing(found, correction=text_of(page, "#sp_requery a"))


def _read_feed(response: httpx.Response) -> Listing:
    return Listing(
        [
            Hit(text_of(item, "link"), text_of(item, "title"), text_of(item, "description"))
            for item in soup_of(response, "xml").select("channel > item")
        ]
    )


ENGINE = Engine(
    "bing",
    "Bing",
    "bing.com (Microsoft)",
    request,
    read,
    interval=4,
    sends_decoys=True,
    time_ranges=FILTERS,
)
