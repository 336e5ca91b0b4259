import asyncio
import threading
import time

import pytest

from agent.base import config
from agent.base.errors import Failure
from agent.core import sites
from agent.core.fetched_pages import fetch_page
from agent.text.document import Document
from tests.support.application import app_of
from tests.support.feeds import BAKING_NEWS, OTHER_NEWS, links_page
from tests.support.pages import BAKING, publish
from tests.support.web import Reply

START = "https://portal.example/"
PRIZE = BAKING_NEWS[0]


@pytest.fixture
def baker(agent, web):
    agent.learner.learn(article.observation() for article in BAKING)
    publish(web, [*BAKING, *BAKING_NEWS, *OTHER_NEWS])
    return agent


def pages_asked(web):
    return [asked.url for asked in web.asked if not asked.url.endswith("/robots.txt")]


def test_the_best_links_are_followed_first_and_within_the_budget(baker, web, run_async):
    config.change(baker.home, {"look_ahead.pages": 3})
    hub = "https://hub.example/kitchen"
    dull = {article.url: article.title for article in OTHER_NEWS}
    web[START] = links_page("Portal", dull | {hub: "Bread and baking"})
    web[hub] = links_page("Kitchen", {a.url: a.title for a in (PRIZE, BAKING[0])} | {START: "Home"})
    found = run_async(app_of(baker).newspaper.explore(START))
    assert set(pages_asked(web)) == {START, hub, PRIZE.url, BAKING[0].url}
    listed = {page["url"]: page["via"] for page in found["pages"]}
    assert listed[PRIZE.url] == ("Kitchen",)
    assert BAKING[0].url not in listed


def test_nothing_that_acts_is_private_or_is_forbidden_is_fetched(baker, web, run_async):
    web["https://closed.example/robots.txt"] = "User-agent: *\nAllow: /\nDisallow: /*/bread$"
    web["https://down.example/robots.txt"] = Reply(status=503)
    never = [
        "https://a.example/logout",
        "https://a.example/recipes?action=delete",
        f"{web.url}/bread",
        "https://mail.example/bread",
        "https://closed.example/x/bread",
        "https://down.example/bread",
    ]
    detours = {f"https://detour{n}.example/": url for n, url in enumerate(never)}
    for url, target in detours.items():
        web[url] = Reply(status=302, headers={"Location": target})
    links = dict.fromkeys([*never, *detours, "https://a.example/bread.zip"], "Sourdough bread")
    web[START] = links_page("Portal", links | {"https://a.example/7": "Unsubscribe"})
    found = run_async(app_of(baker).newspaper.explore(START))
    assert set(pages_asked(web)) == {START, *detours}
    assert found["skipped"]["the site's robots.txt forbids it"] == 2


def test_a_blocked_site_is_not_opened(baker, web, run_async):
    sites.set_rule(baker.store, "block", [PRIZE.site])
    web[START] = links_page("Portal", {each.url: each.title for each in (PRIZE, OTHER_NEWS[0])})
    run_async(app_of(baker).newspaper.explore(START))
    assert pages_asked(web) == [START, OTHER_NEWS[0].url]


def test_a_site_gets_no_cookie_and_the_pause_that_it_asks_for(agent, web, run_async):
    times = []

    def page(asked):
        times.append(time.monotonic())
        return Reply(PRIZE.html, headers={"Set-Cookie": "who=1"})

    web["https://a.example/*"] = page
    web["https://a.example/robots.txt"] = "User-agent: personal-searcher\nCrawl-delay: 1"
    web["https://a.example/0"] = Reply(status=302, headers={"Location": "/1", "Set-Cookie": "a=b"})
    started = time.monotonic()
    assert run_async(fetch_page(agent, "https://a.example/0")).document.title == PRIZE.title
    run_async(fetch_page(agent, "https://a.example/2"))
    assert times[-1] - started >= 2
    assert [asked.headers["Cookie"] for asked in web.asked] == [None] * 4


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        (Reply(status=404), "404"),
        (Reply(b"GIF89a", "image/gif"), "neither a web page"),
        (Reply(status=302, headers={"Location": "mailto:a@b.example"}), "web address|broken"),
        (Reply(status=302, headers={"Location": "https://[broken/"}), "web address|broken"),
    ],
)
def test_a_page_that_cannot_be_read_says_why(baker, web, run_async, reply, problem):
    web[START] = reply
    with pytest.raises(Failure, match=problem):
        run_async(app_of(baker).newspaper.explore(START))


def test_the_time_budget_ends_a_walk_that_hangs(baker, web, run_async):
    config.change(baker.home, {"look_ahead.seconds": 1})
    released = threading.Event()
    web[START] = lambda asked: released.wait(60) and ""
    found = run_async(app_of(baker).newspaper.explore(START))
    released.set()
    assert found["out_of_time"]


def test_an_empty_profile_fetches_nothing(agent, web, run_async):
    with pytest.raises(Failure, match="profile is empty"):
        run_async(app_of(agent).newspaper.explore(START))
    assert not web.asked


def test_the_page_in_view_is_explored_only_when_that_is_switched_on(baker, web, run_async):
    explorer = app_of(baker).newspaper.explorer

    async def view():
        baker.on_view.notify(START, [Document(PRIZE.url, PRIZE.title)])
        await app_of(baker).newspaper.explorer.keep_ahead()
        while explorer.is_busy:
            await asyncio.sleep(0.01)
        return pages_asked(web)

    assert run_async(view()) == []
    config.change(baker.home, {"look_ahead.always": True})
    baker.home.pause()
    assert run_async(view()) == []
    baker.home.resume()
    assert run_async(view()) == run_async(view()) == [PRIZE.url]


def test_opening_the_page_starts_nothing(baker, ui):
    assert START in ui.get("/look-ahead", params={"url": START}).text
    assert not app_of(baker).newspaper.explorer.explorations
