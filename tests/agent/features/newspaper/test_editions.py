import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import feedparser
import pytest

from agent.base import config
from agent.base.addresses import key_of
from agent.base.errors import BadUsage
from agent.base.observation import Observation
from agent.core import sites
from agent.core.scoring import judge
from agent.features.data import forget
from agent.features.importing import imports
from agent.features.newspaper import editions, quiet_hours, sources
from agent.features.topics import editing, routines
from agent.profile.judging.relevance import Surface
from agent.text.document import Document
from profile_store import experiences, forgotten
from profile_store.records import DAY
from tests.support.application import app_of
from tests.support.feeds import (
    BAKING_NEWS,
    FEEDS,
    OTHER_NEWS,
    SKY_NEWS,
    at_hour,
    opml,
    publish_feeds,
    readings_with_habits,
    rss,
)
from tests.support.pages import (
    ASTRONOMY,
    BAKING,
    BREAD,
    BREAD_NEWS,
    GERMAN_NEWS,
    SOFTWARE,
    TRAVEL,
    Article,
)
from tests.support.product import PATIENCE, eventually
from tests.support.web import Reply


@pytest.fixture
def reader(agent, web, run_async):
    """An agent with habits and three feeds, at seven in the morning."""
    agent.now = lambda: at_hour(7)
    agent.learner.learn(article.observation(at) for article, at in readings_with_habits())
    sources.add_opml(agent.store, opml(publish_feeds(web)))
    run_async(app_of(agent).newspaper.poller.refresh())
    return agent


def items(agent, hour=None):
    return [item for s in editions.edition(agent, hour)["sections"] for item in s["items"]]


def titles(agent):
    return {item["title"] for item in items(agent)}


def topic_of(agent, article):
    """The top topic of a page that was read."""
    with agent.store.reading() as db:
        pages = experiences.where(db, experiences.experiences.c.title == article.title)
        return agent.habits.outline(db).lineages[pages[0].topic_id][0]


def subscribe(agent, web, run_async, articles):
    web[f"https://{articles[0].site}/rss"] = rss(articles)
    run_async(app_of(agent).newspaper.add(f"https://{articles[0].site}/rss"))


def test_space_follows_the_forecast_with_a_little_for_something_new(reader):
    config.change(reader.home, {"newspaper.items": 8})
    for hour, usual in ((7, "The Crumb"), (21, "Night Sky Notes")):
        shown = [item["source"] for item in items(reader, hour)]
        assert shown[:4] == [usual] * 4 and shown.count(usual) == 4  # Half is one source's limit.
        assert (len(shown), shown[-1]) == (8, "The Gazette")


def test_a_series_gives_only_its_latest_item(reader, web, run_async):
    url, text = "https://loaf.example/rss", BAKING_NEWS[0].text
    notes = [
        Article("loaf.example", f"Sourdough log {n}.1 notes", f"{text[: 60 + 20 * n]}")
        for n in range(4)
    ]
    for number in range(len(notes)):
        web[url] = rss(notes[: number + 1], at=at_hour(number))
        run_async(app_of(reader).newspaper.add(url))
    (latest,) = (item for item in items(reader) if "loaf.example" in item["url"])
    assert (latest["title"], latest["more_in_series"]) == (notes[-1].title, 3)
    run_async(app_of(reader).newspaper.suggest())
    reader.now = lambda: at_hour(13)
    assert not titles(reader) & {each.title for each in notes}


def test_old_items_are_in_no_edition_but_stay_unread(agent, web, run_async):
    web["https://old.example/rss"] = rss(OTHER_NEWS[:1], at=time.time() - 40 * DAY)
    reposted = replace(OTHER_NEWS[1], site="gazette.example/2018/10/09")
    web["https://repost.example/rss"] = rss([reposted, OTHER_NEWS[2]])
    for site in ("old", "repost"):
        run_async(app_of(agent).newspaper.add(f"https://{site}.example/rss"))
    assert titles(agent) == {OTHER_NEWS[2].title}
    assert app_of(agent).newspaper.unread()["unread"] == 3


def test_an_item_stands_only_under_a_topic_that_it_is_about(reader, web, run_async):
    near = [
        Article("a.example", "A chocolate mousse for dessert", "Whisk eggs, sugar and cream."),
        Article("a.example", "Astronauts return from the space station", ""),
    ]
    subscribe(reader, web, run_async, near)
    config.change(reader.home, {"newspaper.items": 40})
    filed = {item["title"] for item in items(reader) if item["topic"]}
    assert filed == {each.title for each in BAKING_NEWS + SKY_NEWS}


def test_each_item_has_a_reason(reader):
    reasons = {item["title"]: item["reason"] for item in items(reader)}
    assert reasons[SKY_NEWS[2].title] == f"Because you read “{ASTRONOMY[1].title}”"
    assert "New from The Gazette" in reasons.values()


def test_a_near_miss_ends_its_topic_and_is_not_something_new(agent, web, run_async):
    agent.learner.learn(each.observation() for each in SOFTWARE[:3] + BAKING[:2] + ASTRONOMY[:2])
    with agent.learner.changing() as (_, profile):  # Suggestions were often passed over.
        profile.cases.credit(profile.cases.ids.tolist(), successes=0, failures=40)
    recipe = "Rub cold butter into the flour, and rest the dough."
    news = [*BAKING_NEWS[:2], Article("crumb.example", "Pastry for a fruit tart", recipe)]
    subscribe(agent, web, run_async, news + OTHER_NEWS)
    baking, new = editions.edition(agent)["sections"]
    assert {item["title"] for item in baking["items"]} == {each.title for each in news}
    assert baking["items"][-1]["relevance"] < 0.5
    assert new["label"] == "Something new"


def test_foreign_news_is_not_wanted_for_its_language(agent, web, run_async):
    agent.learner.learn(each.observation() for each in SOFTWARE + BREAD)
    subscribe(agent, web, run_async, [BREAD_NEWS, *GERMAN_NEWS])
    relevances = {item["title"]: item["relevance"] for item in items(agent)}
    assert [title for title in relevances if relevances[title] > 0.5] == [BREAD_NEWS.title]
    # The newspaper keeps descriptions, which must not lose that the model lacks the language.
    fresh = judge(agent, [Document(title=title) for title in relevances], Surface.PAGES).judgements
    assert [*relevances.values()] == pytest.approx([each.relevance for each in fresh], abs=0.03)


def test_a_typed_interest_is_not_said_to_have_been_read(agent, web, run_async):
    imports.add_interests(agent, "sourdough bread")
    subscribe(agent, web, run_async, BAKING_NEWS)
    assert items(agent)[0]["reason"] == "Because you are interested in “sourdough bread”"


def test_an_edition_stays_put_and_the_next_repeats_none_of_it(reader, run_async):
    config.change(reader.home, {"newspaper.items": 8})
    run_async(app_of(reader).newspaper.suggest(hour=21))
    morning = titles(reader)
    run_async(app_of(reader).newspaper.suggest())
    assert titles(reader) == morning
    reader.now = lambda: at_hour(13)
    assert titles(reader) and not titles(reader) & morning
    assert {item.title for item in editions.earlier(reader)} == morning


def test_one_story_is_told_once_and_not_at_all_when_it_was_read(reader, web, run_async):
    story, other = SKY_NEWS[1], SKY_NEWS[0]
    retold = Article(
        "wire.example",
        "Supernova spotted in nearby galaxy",
        "Telescopes were turned to an exploding star, and astronomers think that its core "
        "collapsed into a neutron star.",
    )
    subscribe(reader, web, run_async, [retold, replace(other, site="wire.example", text="")])
    folded = [{item["url"], *(twin["url"] for twin in item["also"])} for item in items(reader)]
    assert {story.url, retold.url} in folded
    assert sum(len(urls) > 1 for urls in folded) == 2

    reader.learner.record([Observation(f"{retold.url}/?utm_source=feed", reader.now(), "Read")])
    assert not titles(reader) & {story.title, retold.title}


def test_a_page_read_at_another_address_is_not_news(reader, web, run_async):
    subscribe(reader, web, run_async, [replace(BAKING[0], site="mirror.example")])
    assert BAKING[0].title not in titles(reader)


def test_a_feed_does_not_bring_back_a_forgotten_page(reader, web, run_async):
    page = Article("odd.example", "Bagels boiled in malt", "Boil the dough, then bake the bread.")
    with reader.store.writing() as db:
        forgotten.add(db, [(forgotten.digest(key_of(page.url)), forgotten.Span(0, reader.now()))])
    subscribe(reader, web, run_async, [page])
    assert page.title not in titles(reader)


def test_items_are_judged_again_when_the_profile_has_grown(reader, web, run_async):
    news = Article(
        "trips.example", "Cheap flights to the islands", "Book a beach holiday and hotel."
    )
    subscribe(reader, web, run_async, [news])
    assert not any(item["topic"] for item in items(reader) if item["title"] == news.title)
    reader.learner.learn(article.observation(reader.now()) for article in [*TRAVEL, *SOFTWARE])
    run_async(app_of(reader).newspaper.poller.refresh())
    assert next(item for item in items(reader) if item["title"] == news.title)["topic"]


def test_less_like_this_lowers_similar_items_at_once(reader):
    before = {item["title"]: item for item in items(reader)}
    app_of(reader).newspaper.rate(before[BAKING_NEWS[0].title]["id"], -1)
    after = {item["title"]: item["relevance"] for item in items(reader)}
    similar = BAKING_NEWS[6].title
    assert BAKING_NEWS[0].title not in after
    assert after.get(similar, 0) < before[similar]["relevance"]
    assert SKY_NEWS[0].title in after


def test_more_like_this_teaches_a_new_interest_and_keeps_the_item(reader, web, run_async):
    config.change(reader.home, {"newspaper.items": 40})
    liked = next(item for item in items(reader) if item["title"] == OTHER_NEWS[1].title)
    app_of(reader).newspaper.rate(liked["id"], 1)
    news = Article(
        "sport.example",
        "Goalkeeper is the hero of the league match",
        "The football team scored a late goal and saved a penalty to reach the cup semi-final.",
    )
    subscribe(reader, web, run_async, [news])
    after = {item["title"]: item for item in items(reader)}
    assert after[liked["title"]]["liked"]
    assert after[news.title]["reason"] == f"Because you liked “{liked['title']}”"


def test_quiet_hours_keep_a_topic_out_for_those_hours_only(reader):
    baking = topic_of(reader, BAKING[0])
    quiet_hours.mute(reader, baking, 6, 9)
    has_baking = {h: "The Crumb" in {i["source"] for i in items(reader, h)} for h in (5, 6, 8, 9)}
    assert has_baking == {5: True, 6: False, 8: False, 9: True}
    quiet_hours.unmute(reader, baking)
    assert BAKING_NEWS[0].title in titles(reader)
    with pytest.raises(BadUsage, match="no topic 999"):
        quiet_hours.mute(reader, 999, 6, 9)


def test_the_parts_of_a_split_topic_keep_its_quiet_hours_and_its_search(reader, web, run_async):
    config.change(
        reader.home, {"search.engines": ["searxng"], "engines.searxng.url": "https://meta.example"}
    )
    web["https://meta.example/*"] = Reply.json({"results": []})
    baking = topic_of(reader, BAKING[0])
    quiet_hours.mute(reader, baking, 6, 9)
    run_async(app_of(reader).newspaper.follow(baking, "sourdough"))
    editing.split(reader, baking)
    run_async(app_of(reader).newspaper.poller.refresh())
    assert len(sources.listed(reader.store)["sources"]) == len(FEEDS) + 1
    assert "The Crumb" not in {item["source"] for item in items(reader, 7)}
    assert "The Crumb" in {item["source"] for item in items(reader, 9)}


def test_a_blocked_site_is_left_out_of_any_feed_but_its_own(agent, web, run_async):
    web["https://links.example/rss"] = rss([SKY_NEWS[0], OTHER_NEWS[0]])
    run_async(app_of(agent).newspaper.add("https://links.example/rss"))
    subscribe(agent, web, run_async, BAKING_NEWS[:1])
    everything = titles(agent)
    for rule, left_out in (("block", {SKY_NEWS[0].title}), ("clear", set())):
        sites.set_rule(agent.store, rule, [SKY_NEWS[0].site, BAKING_NEWS[0].site])
        run_async(app_of(agent).newspaper.poller.refresh())
        assert len(everything) == 3 and everything - titles(agent) == left_out


def test_a_clock_that_was_a_year_ahead_does_not_stop_the_news(reader, web, run_async):
    forecast = [section["note"] for section in editions.edition(reader, 21)["sections"]]
    reader.now = lambda: at_hour(7, -365)
    reader.learner.learn([BAKING[0].observation(reader.now())])
    run_async(app_of(reader).newspaper.poller.refresh())
    reader.now = lambda: at_hour(8)
    run_async(app_of(reader).newspaper.poller.refresh())
    assert [section["note"] for section in editions.edition(reader, 21)["sections"]] == forecast
    assert len(web.asked_of("gazette.example")) == 3


def test_a_followed_topic_is_searched_for_by_its_query_alone(reader, web, run_async):
    config.change(
        reader.home, {"search.engines": ["searxng"], "engines.searxng.url": "https://meta.example"}
    )
    found = [
        ("https://a.example/proof", "Proofing sourdough bread", "How long to let the dough rise."),
        ("https://b.example/jack", "Sourdough Jack, a western", "The sheriff rides into town."),
    ]
    results = [{"url": url, "title": title, "content": text} for url, title, text in found]
    web["https://meta.example/*"] = Reply.json({"results": results})
    run_async(app_of(reader).newspaper.follow(topic_of(reader, BAKING[0]), "sourdough"))
    (followed,) = (item for item in items(reader) if item["followed"])
    assert followed["url"] == found[0][0]
    assert followed["reason"].endswith("and follow “sourdough”")
    reader.now = lambda: at_hour(23)
    run_async(app_of(reader).newspaper.poller.refresh())
    assert [asked.query["q"] for asked in web.asked_of("meta.example")] == ["sourdough"]


def test_a_changed_query_does_not_repeat_what_was_shown(reader, web, run_async):
    config.change(
        reader.home, {"search.engines": ["searxng"], "engines.searxng.url": "https://meta.example"}
    )
    results = [
        {"url": "https://a.example/", "title": "Proofing sourdough bread", "content": "Dough"}
    ]
    web["https://meta.example/*"] = Reply.json({"results": results})
    baking = topic_of(reader, BAKING[0])
    run_async(app_of(reader).newspaper.follow(baking, "sourdough"))
    run_async(app_of(reader).newspaper.suggest())
    assert results[0]["title"] in titles(reader)
    reader.now = lambda: at_hour(13)
    run_async(app_of(reader).newspaper.follow(baking, "bread"))
    assert results[0]["title"] not in titles(reader)


def test_what_usually_comes_next_leads_after_the_first_was_read(agent, web, run_async):
    for day in range(1, 13):
        sittings = [(SOFTWARE, 9, 0), (ASTRONOMY, 9, 300), *((BAKING, h, 0) for h in (12, 15, 18))]
        agent.learner.record(
            articles[day % 3].observation(at_hour(hour, day) + seconds)
            for articles, hour, seconds in sittings
        )
    agent.learner.study()
    software, sky = topic_of(agent, SOFTWARE[0]), topic_of(agent, ASTRONOMY[0])
    assert [
        (r["from"], r["to"]) for r in routines.relationships(agent.habits) if r["afterwards"]
    ] == [(software, sky)]
    assert [rule["to"] for rule in routines.routine(agent, software)["next"]] == [sky]

    agent.now = lambda: at_hour(15)
    sources.add_opml(agent.store, opml(publish_feeds(web)))
    run_async(app_of(agent).newspaper.poller.refresh())
    assert editions.edition(agent)["sections"][0]["topic_id"] != sky
    agent.learner.learn([SOFTWARE[0].observation(agent.now() - 60)])
    leading = editions.edition(agent)["sections"][0]
    assert (leading["topic_id"], leading["note"][:27]) == (sky, "You usually read this after")


def test_a_habit_keeps_its_hour_across_zones_and_daylight_saving(agent, monkeypatch):
    for zone in ("Europe/Berlin", "America/Los_Angeles", "Asia/Kolkata"):
        with monkeypatch.context() as patch:
            patch.setenv("TZ", zone)
            time.tzset()
            mornings = [time.mktime((2026, month, 5, 8, 10, 0, 0, 0, -1)) for month in (1, 7)]
            agent.learner.learn(BAKING[0].observation(at) for at in mornings)
        time.tzset()
    assert routines.hours(agent.habits) == {topic_of(agent, BAKING[0]): [0] * 8 + [6] + [0] * 15}


def test_mining_does_not_take_the_lock_that_searches_need(agent):
    agent.learner.learn(article.observation(at) for article, at in readings_with_habits())
    with ThreadPoolExecutor() as pool, agent.learner.reading():
        pool.submit(lambda: agent.habits.current().prepare()).result(PATIENCE)


def test_the_front_page_welcomes_a_newcomer(ui):
    welcome = ui.get("/").text.partition("<main")[2]
    assert all(f'"{path}"' in welcome for path in ("/search", "/import", "/setup", "/sources"))


def test_the_front_page_counts_as_shown(reader, ui):
    page = ui.get("/").text
    assert eventually(lambda: all(item["shown_at"] for item in items(reader)))
    reader.now = lambda: at_hour(13)
    assert SKY_NEWS[2].title in page
    assert SKY_NEWS[2].title not in ui.get("/").text
    assert SKY_NEWS[2].title in ui.get("/newspaper/earlier").text


def test_with_no_profile_the_latest_items_are_shown(agent, web, run_async):
    web["https://gazette.example/old"] = rss(OTHER_NEWS[:2], at=time.time() - 9 * DAY)
    run_async(app_of(agent).newspaper.add("https://gazette.example/old"))
    subscribe(agent, web, run_async, SKY_NEWS[:1])
    (section,) = editions.edition(agent)["sections"]
    assert (section["label"], len(section["items"])) == ("Latest", 3)
    assert section["items"][0]["title"] == SKY_NEWS[0].title


def test_the_atom_feed_has_a_key_that_opens_nothing_else(reader, web, run_async, ui):
    title = "Sourdough & <script>alert(1)</script> bread"
    subscribe(reader, web, run_async, [Article("odd.example", title, BAKING[1].text[:150])])
    key = editions.feed_key(reader.home)
    ui.cookies.clear()
    feed = feedparser.parse(ui.get(f"/newspaper.atom?key={key}").text)
    assert not feed.bozo
    assert [(e.title, e.link) for e in feed.entries] == [
        (i["title"], i["url"]) for i in items(reader)
    ]
    assert "Because you read" in feed.entries[0].summary
    assert not any(item["shown_at"] for item in items(reader))
    refused = ["/newspaper.atom", "/newspaper.atom?key=é", f"/?key={key}", f"/sources?token={key}"]
    assert [ui.get(path).status_code for path in refused] == [401] * 4


@pytest.mark.parametrize("path", ["/?hour=24", "/?hour=x", "/?hour=-1"])
def test_a_wrong_hour_is_explained(ui, path):
    answer = ui.get(path)
    assert (answer.status_code, "from 0 to 23" in answer.text) == (400, True)


@pytest.mark.parametrize("number", [7, 10**30])
def test_what_is_not_there_is_explained(ui, number):
    for path in (
        f"/newspaper/{number}/rate",
        f"/sources/{number}/remove",
        f"/sources/follow/{number}",
    ):
        assert "There is no " in ui.post(path).text


def test_forgetting_a_time_leaves_the_news_that_arrived_in_it(reader):
    before = titles(reader)
    forget.forget(reader, since=reader.now() - 60)
    assert titles(reader) == before != set()


def test_a_busy_feed_does_not_fill_the_edition_of_an_empty_profile(agent, web, run_async):
    config.change(agent.home, {"newspaper.items": 4})
    web["https://crumb.example/rss"] = rss(BAKING_NEWS, "Busy")
    web["https://gazette.example/rss"] = rss(OTHER_NEWS, "Slow", at=time.time() - DAY)
    for site in ("crumb", "gazette"):
        run_async(app_of(agent).newspaper.add(f"https://{site}.example/rss"))
    assert [item["source"] for item in items(agent)] == ["Busy", "Slow"] * 2
