import pytest

from agent.features.data import forget
from agent.features.newspaper import editions, sources
from tests.support.application import app_of
from tests.support.feeds import BAKING_NEWS, FEEDS, OTHER_NEWS, opml, publish_feeds, rss
from tests.support.pages import BAKING, Article

EVERYTHING = sum(map(len, FEEDS.values()))


@pytest.fixture
def newspaper(agent, web, run_async):
    agent.learner.learn(article.observation() for article in BAKING)
    sources.add_opml(agent.store, opml(publish_feeds(web)))
    run_async(app_of(agent).newspaper.poller.refresh())
    return app_of(agent).newspaper


def titles(listed):
    return [item["title"] for item in listed["items"]]


def test_everything_is_listed_by_relevance_or_by_feed(newspaper):
    listed = newspaper.unread()
    assert len(listed["items"]) == listed["unread"] == EVERYTHING
    assert set(titles(listed)[:7]) == {each.title for each in BAKING_NEWS}
    pages = [newspaper.unread(skip=skip, limit=10) for skip in (0, 10)]
    assert titles(pages[0]) + titles(pages[1]) == titles(listed)
    assert [page["has_more"] for page in pages] == [True, False]
    gazette = next(each for each in listed["sources"] if each["title"] == "The Gazette")
    assert titles(newspaper.unread(gazette["id"], "date")) == [each.title for each in OTHER_NEWS]


def test_marking_opening_and_reading_each_take_an_item_off_the_list(agent, newspaper):
    marked, opened = newspaper.unread()["items"][:2]
    newspaper.mark([marked["id"]])
    editions.opened(agent, opened["id"])
    agent.learner.learn([OTHER_NEWS[0].observation()])
    gone = {marked["title"], opened["title"], OTHER_NEWS[0].title}
    assert {
        item["title"] for item in newspaper.unread(with_read=True)["items"] if item["read"]
    } == gone
    assert gone.isdisjoint(titles(newspaper.unread()))
    assert not any(gone.intersection(titles(each)) for each in editions.edition(agent)["sections"])
    newspaper.mark([marked["id"], opened["id"]], is_read=False)
    assert newspaper.unread()["unread"] == EVERYTHING - 1


def test_an_opening_is_forgotten_with_its_time_and_not_noted_in_a_pause(agent, newspaper):
    item = newspaper.unread()["items"][0]
    editions.opened(agent, item["id"])
    forget.forget(agent, since=agent.now() - 60)
    agent.home.pause()
    editions.opened(agent, item["id"])
    assert newspaper.unread()["unread"] == EVERYTHING


def test_marking_all_spares_what_arrived_after_the_page_was_made(newspaper, web, run_async, ui):
    latest = newspaper.unread()["latest_id"]
    assert BAKING_NEWS[0].title in ui.get("/newspaper/unread").text
    web["https://late.example/rss"] = rss([Article("late.example", "Late news", "")])
    run_async(newspaper.add("https://late.example/rss"))
    assert f"Marked {EVERYTHING} items" in ui.post("/newspaper/read", data={"up_to": latest}).text
    assert titles(newspaper.unread()) == ["Late news"]


@pytest.mark.parametrize(
    ("query", "said"),
    [("source=9", "no source 9"), ("skip=-1", "whole number"), ("by=x", "or date")],
)
def test_a_wrong_request_is_explained(ui, query, said):
    answer = ui.get(f"/newspaper/unread?{query}")
    assert (answer.status_code, said in answer.text) == (400, True)
