from dataclasses import replace

import pytest

from agent.base import config
from agent.base.errors import BadUsage
from agent.features.data import forget
from agent.features.newspaper import editions
from profile_store.records import DAY
from tests.agent.features.newspaper.test_editions import topic_of
from tests.support.application import app_of
from tests.support.feeds import BAKING_NEWS
from tests.support.pages import ASTRONOMY, BAKING
from tests.support.web import Reply


@pytest.fixture
def topic(agent, web):
    """Baking, read on three sites. Only one of them names a person."""
    config.change(
        agent.home, {"search.engines": ["searxng"], "engines.searxng.url": "https://meta.example"}
    )
    diary = [replace(each, site="diary.example", text=f"Ottoline. {each.text}") for each in BAKING]
    agent.learner.learn(each.observation() for each in [*diary, *BAKING_NEWS, *ASTRONOMY])

    def answer(asked):
        url, title = (
            f"https://found.example/{len(web.asked)}",
            f"Sourdough bread: {asked.query['q']}",
        )
        return Reply.json(
            {"results": [{"url": url, "title": title, "content": BAKING[0].text[:200]}]}
        )

    web["https://meta.example/*"] = answer
    return topic_of(agent, BAKING[0])


@pytest.fixture
def live(agent, web, run_async):
    """Lets some days pass, and returns every query that the engine has had."""

    def days(count):
        for _ in range(count):
            tomorrow = agent.now() + DAY
            agent.now = lambda now=tomorrow: now
            run_async(app_of(agent).newspaper.poller.poll_due())
        return [asked.query["q"] for asked in web.asked]

    return days


def shown(agent, topic):
    return {each["query"]: each for each in app_of(agent).newspaper.queries(topic)["queries"]}


def test_one_query_is_sent_a_day_and_each_was_on_show_before(agent, topic, run_async, live):
    assert "your search engines get" in run_async(app_of(agent).newspaper.follow(topic))
    editions.opened(agent, 1)
    assert [each["opened"] for each in shown(agent, topic).values()] == [1, 0, 0, 0, 0]
    for day in range(2, 8):
        (coming,) = (text for text, each in shown(agent, topic).items() if each["next"])
        sent = live(1)
        assert (len(sent), sent[-1]) == (day, coming)
    assert len(set(sent)) == 7 and "ottoline" not in str(sent[1:]).lower()
    assert sent[0] in shown(agent, topic) and sent[1] not in shown(agent, topic)


def test_a_typed_query_is_the_only_one_sent_unless_the_user_says(agent, topic, run_async, live):
    run_async(app_of(agent).newspaper.follow(topic, "rye", evolve=True))
    assert len(shown(agent, topic)) > 1
    run_async(app_of(agent).newspaper.follow(topic, "spelt"))
    assert live(2) == ["rye", "spelt", "spelt", "spelt"]


def test_the_user_can_fix_veto_and_release(agent, topic, run_async, live):
    newspaper = app_of(agent).newspaper
    run_async(newspaper.follow(topic))
    word = list(shown(agent, topic))[1].split()[0]
    newspaper.veto(topic, word.upper())
    newspaper.fix(topic, "pumpernickel")
    sent = live(4)[1:]
    assert sent[::2] == ["pumpernickel"] * 2 and not any(word in each.split() for each in sent)
    newspaper.release(topic, word)
    assert word.upper() not in shown(agent, topic)
    for wrong in (
        lambda: newspaper.release(topic, "x"),
        lambda: newspaper.veto(topic, "&"),
        lambda: newspaper.fix(999, "x"),
    ):
        with pytest.raises(BadUsage):
            wrong()


def test_undoing_a_topics_deletion_brings_back_its_queries(agent, topic, run_async):
    run_async(app_of(agent).newspaper.follow(topic))
    app_of(agent).newspaper.veto(topic, "rye")
    before = {text: each["state"] for text, each in shown(agent, topic).items()}
    app_of(agent).topics.delete(topic)
    app_of(agent).topics.undo()
    assert {text: each["state"] for text, each in shown(agent, topic).items()} == before


def test_forgetting_takes_the_queries_that_its_pages_vouched_for(agent, topic, run_async, ui):
    run_async(app_of(agent).newspaper.follow(topic, "mine", evolve=True))
    made = list(shown(agent, topic))[1]
    assert "is vetoed" in ui.post(f"/sources/queries/{topic}/veto", data={"query": made}).text
    assert made in ui.get(f"/sources/queries/{topic}").text
    forget.forget(agent, site=BAKING_NEWS[0].site)
    forget.forget(agent, url=replace(BAKING[0], site="diary.example").url)
    assert list(shown(agent, topic)) == ["mine"]
