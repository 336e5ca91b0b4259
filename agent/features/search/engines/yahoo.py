"""Yahoo's result page: a second way to Bing's index."""

import httpx

from agent.features.search.engines.contract import Engine, Listing, NoAnswer, Question, Status
from agent.features.search.engines.markup import BROWSER, checked, hit_at, soup_of, text_of

URL = "https://search.yahoo.com/search"
PAGE_SIZE = 7
SAFE = {"off": "p", "moderate": "i", "strict": "r"}


def request(question: Question) -> httpx.Request:
    params = {"p": question.query.text, "vm": SAFE[question.safe]}
    if question.page > 1:
        params |= {"b": str((question.page - 1) * PAGE_SIZE + 1), "pz": str(PAGE_SIZE)}
    if question.time:
        params["btf"] = question.time[0]
    preferences = f"sB=v=1&vm={params['vm']}&fl=1&vl=lang_{question.language}&rw=new&userset=1"
    return httpx.Request("GET", URL, params=params, headers=BROWSER | {"Cookie": preferences})


def read(response: httpx.Response, question: Question) -> Listing:
    if response.url.host.startswith(("consent.", "guce.")):
        raise NoAnswer(Status.BLOCKED, "it asked for consent to cookies")
    if response.status_code == httpx.codes.INTERNAL_SERVER_ERROR and not response.content:
        raise NoAnswer(Status.BLOCKED, "it turns this client away")
    page = soup_of(response)
    hits = []
    for result in page.select("#web div.algo-sr"):
        # On regional hosts the heading also holds the address, and the link's label does not.
        labelled = result.select_one("h3 a[aria-label]")
        title = str(labelled["aria-label"]) if labelled else text_of(result, "h3")
        link = result.select_one(".compTitle a[href]")
        hits.append(hit_at(link, URL, title, text_of(result, ".compText p")))
    hits = checked(hits, page, blocked="form.consent-form", empty="#web")
    return Listing(hits, more=bool(page.select_one("a.next")))


ENGINE = Engine(
    "yahoo",
    "Yahoo",
    "yahoo.com",
    request,
    read,
    index="bing",
    interval=4,
    blocks_by_looping=True,
    time_ranges=("day", "week", "month"),
)
