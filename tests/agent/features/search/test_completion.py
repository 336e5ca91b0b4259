from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agent.base.observation import Observation
from agent.core import feedback
from agent.features.search.completion import suggest
from agent.text.document import Document
from agent.text.query import parse
from tests.support.application import app_of
from tests.support.engines import play
from tests.support.web import Reply

WYE = "https://www.rivers.example/otters"
PAGES = {
    WYE: ("Otters of the Wye | Rivers", "A holt is a den. Spraint marks it, and spraint smells."),
    "https://en.wikipedia.org/wiki/Sea_otter": ("Sea otters - Wikipedia", "They float on kelp."),
    "https://cafe.example/a": ("Café crème at home", "Pour slowly."),
    "https://git.example/a": ('Why "git push" -force fails !gh', "It is refused."),
    "https://books.example/a": ("北京图书馆的历史", "很长。"),
    "https://diary.example/a": ("Important dates", "Birthdays."),
}


@pytest.fixture(autouse=True)
def reading(agent):
    agent.learner.record(Observation(url, agent.now(), *said) for url, said in PAGES.items())


def test_titles_sites_terms_and_shortcuts_are_completed(agent):
    expected = {
        "otte": ["otters", "otters of the wye", "sea otters"],
        "Otters o": ["otters of the wye", "sea otters"],
        "wye ott": ["otters of the wye", "wye otters"],
        "sea ": ["sea otters"],
        "spra": ["spraint"],
        "fresh spra": ["fresh spraint"],
        "wikip": ["en.wikipedia.org", "wikipedia"],
        "en.wik": ["en.wikipedia.org", "en.wikipedia"],
        "rivers.ex": ["rivers.example"],
        "kelp site:riv": ["kelp site:rivers.example"],
        "cafe cr": ["café crème at home", "cafe crème"],
        "图书": ["北京图书馆的历史"],
        "!w wye ot": ["!w otters of the wye", "!w wye otters"],
        "git pu": ["why git push force fails gh", "git push"],
        "otter !gith": ["otter !github"],
        "@rea": ["@reading"],
        "o": [],
        "": [],
    }
    assert {typed: suggest(agent, typed) for typed in expected} == expected


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([*'"*:-!@(^{ \0İß图ि\u200b😀', "ott", "site:", "NOT", "git"])))
def test_whatever_is_typed_gets_queries_that_can_be_asked(agent, pieces):
    for text in suggest(agent, "".join(pieces)):
        assert parse(text).text


def test_disliked_and_forgotten_pages_are_never_offered(web, agent, ui):
    def offered():
        corrected = ui.get("/api/search?q=spraimt").json()["did_you_mean"]
        return [*suggest(agent, "wye"), *suggest(agent, "rive"), *suggest(agent, "spra"), corrected]

    play(web)
    assert len(offered()) == 5 and all(offered())
    feedback.rate(agent, Document(WYE, *PAGES[WYE]), -1)
    assert offered() == [None]
    assert suggest(agent, "crem")
    app_of(agent).data.forget(site="cafe.example")
    assert not suggest(agent, "crem")
    assert b"creme" not in agent.home.database.read_bytes()


def test_the_address_bar_needs_only_what_the_page_links_to_and_others_get_nothing(ui):
    link = BeautifulSoup(ui.get("/search").text, "lxml").select_one("link[rel=search]")
    ui.cookies.clear()
    del ui.headers["Origin"]

    def address_in(description):
        root = ElementTree.fromstring(ui.get(description).content)
        assert root.find("{*}ShortName").text == link["title"]
        return root.findall("{*}Url")[1].get("template").replace("{searchTerms}", "spra")

    address = address_in(link["href"])
    answer = ui.get(address)
    assert answer.json() == ["spra", ["spraint"]]
    assert answer.headers["Cache-Control"] == "no-store"
    assert ui.get(address, headers={"Origin": "https://other.example"}).status_code == 403
    assert ui.get(address.replace("suggest", "search")).status_code == 401
    refused = ui.get(address_in("/opensearch.xml?key=guess"))
    assert refused.status_code == 401 and "key=" not in refused.text


def test_did_you_mean_is_the_engines_or_else_from_the_reading(web, ui):
    def correction(query, **params):
        return ui.get("/api/search", params={"q": query, **params}).json()["did_you_mean"]

    play(web, duckduckgo=[("https://bank.example/", "Mortgage rates", "Today's best.")])
    assert correction("sea Otetrs -otetr site:a.example") == "sea otters -otetr site:a.example"
    assert correction("otetrs", topic="off") is None
    assert correction("mortgage rates") is None
    play(
        web, duckduckgo=Reply("<div id=did_you_mean><a>&lt;b>utters</a></div><i class=no-results>")
    )
    page = BeautifulSoup(ui.get("/search?q=ottres&time=day").text, "lxml")
    assert page.select_one(".correction").text == "Did you mean <b>utters?"
    assert page.select_one(".correction a")["href"] == "/search?q=%3Cb%3Eutters&time=day"
