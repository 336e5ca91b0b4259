import json

import pytest

from agent.base.errors import Failure
from agent.features.newspaper import editions
from agent.features.newspaper.feeds import read_feed
from agent.features.topics import cards
from agent.profile.card import FORMAT
from tests.agent.features.newspaper.test_editions import topic_of
from tests.support.application import app_of
from tests.support.feeds import BAKING_NEWS, OTHER_NEWS, rss
from tests.support.pages import ASTRONOMY, BAKING, Article
from tests.support.web import Reply

BREAD = Article("mill.example", "Stone mills return to the valley and grind wheat", "")
SKY = Article("dome.example", "An old observatory reopens", "")


@pytest.fixture
def follow(agent, web, run_async):
    """Publishes a card in the first format, follows it, and returns each item's relevance."""
    agent.learner.learn(each.observation() for each in BAKING + ASTRONOMY)

    def publish(name, articles, topic="Football", terms=("goal", "league")):
        pages = [{"url": each.url, "title": each.title} for each in articles]
        topics = [{"id": 1, "label": topic, "terms": terms}]
        card = {"format": FORMAT, "version": 1, "name": name, "topics": topics}
        web[f"https://people.example/{name}"] = Reply.json(card | {"recommendations": pages})
        run_async(app_of(agent).newspaper.add(f"https://people.example/{name}"))
        return relevances(agent)

    return publish


def relevances(agent):
    return {item["title"]: item["relevance"] for item in app_of(agent).newspaper.unread()["items"]}


def test_a_person_counts_on_the_subject_where_they_agree(follow):
    stranger = follow("Ann", [BREAD, SKY])
    by_topic = follow("Ann", [BREAD, SKY], "Sourdough", ("bread", "flour", "dough"))
    by_pages = follow("Ann", [BREAD, SKY, *BAKING])

    def gain(agreeing, page):
        now, before = agreeing[page.title], stranger[page.title]
        return now / (1 - now) / (before / (1 - before))

    for agreeing in (by_topic, by_pages):
        assert gain(agreeing, BREAD) > 1.1 * gain(agreeing, SKY)


def test_more_people_count_for_more_until_they_take_it_back(agent, follow, run_async):
    alone = follow("Ann", [BREAD])[BREAD.title]
    assert follow("Bo", [BREAD])[BREAD.title] > alone
    assert editions.edition(agent)["sections"][0]["items"][0]["reason"] == "Recommended by Ann, Bo"
    assert follow("Bo", [SKY])[BREAD.title] == alone
    assert follow("Bo", [BREAD]).keys() == {BREAD.title}
    app_of(agent).newspaper.remove(2)
    run_async(app_of(agent).newspaper.poller.refresh())
    assert relevances(agent) == {BREAD.title: alone}


def test_no_number_of_people_brings_back_a_muted_topic(agent, follow):
    app_of(agent).topics.weigh(topic_of(agent, ASTRONOMY[0]), "muted")
    for name in ("Ann", "Bo", "Cy"):
        follow(
            name,
            [
                Article("a.example", "Astronomers find planets around stars by telescope", ""),
                *ASTRONOMY,
            ],
        )
    assert editions.edition(agent)["sections"] == []


def test_a_card_that_we_make_can_be_followed_and_nothing_else_is_asked(
    agent, web, follow, run_async
):
    card = cards.make(agent, [topic_of(agent, BAKING[0])], [BAKING[0].url], "Me")
    web["https://people.example/me"] = Reply.json(card, headers={"Set-Cookie": "who=1"})
    web["https://gazette.example/rss"] = rss(OTHER_NEWS + BAKING_NEWS[:1])
    said = run_async(app_of(agent).newspaper.add("people.example/me"))
    assert said == "Following “Me”, who recommends 1 page."
    for _ in range(2):
        run_async(app_of(agent).newspaper.check())
    run_async(app_of(agent).newspaper.add("gazette.example/rss"))
    *ours, feed = web.asked
    assert {(each.url, each.method, each.body) for each in ours} == {
        ("https://people.example/me", "GET", b"")
    }
    assert {*ours[-1].headers} == {*feed.headers}


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"version": 2}, "a newer program may have made it"),
        ({"recommendations": [{"url": "javascript:x"}]}, "recommendations 1 url"),
        ({"name": "x" * 600_000}, "500 kB at most"),
    ],
)
def test_a_bad_card_is_explained(fields, said):
    card = json.dumps({"format": FORMAT, "version": 1, "topics": []} | fields)
    with pytest.raises(Failure, match=said):
        read_feed(card.encode(), "https://people.example/", 0)
