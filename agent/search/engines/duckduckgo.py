"""DuckDuckGo's pages without JavaScript, in their "html" and "lite" layouts."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import httpx

from agent.search.engines.contract import Engine, Hit, Listing, Question
from agent.search.engines.markup import BROWSER, checked, hit_at, soup_of, text_of

if TYPE_CHECKING:
    from bs4 import Tag

URL = "https://html.duckduckgo.com/html/"
MAX_QUERY_LENGTH = 499
SAFE = {"off": "-2", "moderate": "-1", "strict": "1"}
# Its codes are country-language, but for these.
REGIONS = {"": "wt-wt", "gb": "uk-en", "jp": "jp-jp", "kr": "kr-kr", "no": "no-no", "tw": "tw-tzh"}


def request(question: Question) -> httpx.Request:
    # A !bang would redirect the query to another site.
    words = (word.strip("!") for word in question.query.text.split())
    params = {
        "q": " ".join(words)[:MAX_QUERY_LENGTH],
        "kl": REGIONS.get(question.region, f"{question.region}-{question.language}"),
        "kp": SAFE[question.safe],
    }
    return httpx.Request("GET", URL, params=params | dict(question.cursor), headers=BROWSER)


def read(response: httpx.Response, question: Question) -> Listing:
    page = soup_of(response)
    hits = checked(
        [*_html_hits(page), *_lite_hits(page)],
        page,
        blocked="form#challenge-form, .anomaly-modal__title",
        empty=".no-results",
    )
    # Asking for the next page without the fields of its form gets the address flagged.
    button = page.select_one('form input[value^="Next"]')
    fields = button.find_parents("form")[0].select("input[type=hidden][name]") if button else []
    cursor = tuple((str(field["name"]), str(field.get("value", ""))) for field in fields)
    return Listing(hits, more=bool(cursor), cursor=cursor)


def _html_hits(page: "Tag") -> Iterator[Hit]:
    for result in page.select(".web-result:not(.result--ad)"):
        link, snippet = result.select_one("a.result__a"), text_of(result, ".result__snippet")
        yield hit_at(link, URL, text_of(result, "a.result__a"), snippet)


def _lite_hits(page: "Tag") -> Iterator[Hit]:
    for link in page.select("tr:not(.result-sponsored) > td > a.result-link"):
        next_row = link.find_parents("tr")[0].find_next_sibling("tr")
        yield hit_at(link, URL, link.get_text(), text_of(next_row, "td.result-snippet"))


ENGINE = Engine(
    "duckduckgo", "DuckDuckGo", "duckduckgo.com", request, read, index="bing", interval=5
)
