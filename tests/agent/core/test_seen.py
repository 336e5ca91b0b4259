"""Pages that were only seen can be found, and teach nothing."""

import sqlite3
import time
from contextlib import closing
from dataclasses import replace

import pytest

from agent.base import config
from agent.base.errors import BadUsage
from agent.base.observation import Observation
from agent.core import feedback
from agent.features.reading import history
from agent.features.topics import cards, inspection
from agent.text.document import Document
from profile_store import experiences, habits, site_visits, sources
from profile_store.records import DAY, HOUR
from tests.support.pages import BAKING, SOFTWARE, TRAVEL

NOW = int(time.time())
PAGE = BAKING[0]


def glance(article, at=NOW):
    return article.observation(at, interest=0, seen_only=True)


def sql(agent, query):
    with closing(sqlite3.connect(agent.home.database, autocommit=True)) as db:
        return db.execute(query).fetchall()


def found(agent, query):
    return [page["url"] for page in history.search(agent, query)["results"]]


def profile(agent):
    with agent.store.reading() as db:
        return (
            inspection.overview(agent),
            inspection.unsorted(agent.store),
            [
                sql(agent, f"SELECT * FROM {each}")
                for each in ("v_experiences", "v_topics", "cases")
            ],
            [column.tolist() for column in habits.readings(db, NOW)],
            (experiences.count(db), experiences.is_empty(db), habits.has_read(db)),
            (habits.visit_count(db), habits.latest_visit(db, NOW)),
            habits.topics_read(db, NOW - HOUR, NOW),
        )


@pytest.mark.parametrize("read", [[], SOFTWARE])
def test_seeing_pages_new_or_known_changes_nothing_in_the_profile(agent, read):
    agent.now = lambda: NOW
    agent.learner.learn(each.observation(NOW - DAY) for each in read)
    before = profile(agent)
    tally = agent.learner.learn(glance(each) for each in (*BAKING, *SOFTWARE))
    agent.learner.study()
    assert (tally.learned, tally.skipped, profile(agent)) == (0, {}, before)
    assert PAGE.url in found(agent, "wild yeast")
    assert len(sql(agent, "SELECT * FROM v_seen")) == len(BAKING) + len(SOFTWARE) - len(read)


@pytest.mark.parametrize("read_at", [NOW - DAY, NOW, NOW + HOUR])
def test_reading_a_seen_page_makes_it_an_experience(agent, read_at):
    agent.learner.learn([glance(PAGE)])
    assert agent.learner.learn([PAGE.observation(read_at, reason="read")]).learned == 1
    assert sql(agent, "SELECT read_at, interest, reason, seen_only FROM experiences") == [
        (read_at, 0.8, "read", 0)
    ]
    assert sql(agent, "SELECT at FROM visits WHERE NOT seen_only") == [(read_at,)]
    assert sql(agent, "SELECT count(*) FROM cases") == [(1,)]


def test_liking_or_bookmarking_a_seen_page_learns_it_with_its_text(agent):
    agent.learner.record(map(glance, BAKING[:2]))
    feedback.rate(agent, Document(PAGE.url, PAGE.title, "A snippet"), 1)
    agent.learner.learn([Observation(BAKING[1].url, NOW, "Saved", source="bookmark", dated=False)])
    assert sql(agent, "SELECT * FROM v_seen") == []
    assert sql(agent, "SELECT text FROM texts") == [(each.text,) for each in BAKING[:2]]


def test_a_glance_fills_in_a_missing_text_and_replaces_none(agent):
    agent.learner.learn([Observation(PAGE.url, NOW - DAY, "Saved", emphasis="shortlist")])
    case = sql(agent, "SELECT * FROM cases")
    agent.learner.learn([glance(PAGE), replace(glance(PAGE, NOW + HOUR), text="Sold out")])
    assert sql(agent, "SELECT text, emphasis FROM texts") == [(PAGE.text, "shortlist")]
    assert (sql(agent, "SELECT * FROM cases"), agent.learner.waiting()) == (case, [])


def test_glances_do_not_count_against_a_sites_reading(agent):
    others = (replace(glance(PAGE), url=f"{PAGE.url}/{n}") for n in range(50))
    agent.learner.record(others)
    agent.learner.record([PAGE.observation(NOW)])
    assert sql(agent, "SELECT interest FROM v_experiences") == [(0.8,)]
    with agent.store.writing() as db:
        sources.offer(db, 1, PAGE.site, f"{PAGE.url}/feed")
    assert sql(agent, "SELECT pages FROM feed_offers") == [(1,)]


def test_seen_pages_show_which_sites_are_usual(agent):
    agent.learner.record(glance(PAGE, NOW - day * DAY) for day in range(7))
    with agent.store.reading() as db:
        assert site_visits.days(db, [PAGE.site], 10) == {PAGE.site: 7}
        assert experiences.by_id(db, [1])[1].verb == "seen"


def test_a_card_cannot_recommend_a_page_that_was_only_seen(agent):
    agent.learner.learn([*(each.observation() for each in SOFTWARE), glance(TRAVEL[0])])
    [(topic,), *_] = sql(agent, "SELECT id FROM v_topics")
    with pytest.raises(BadUsage, match="can be recommended"):
        cards.make(agent, [topic], [TRAVEL[0].url])


@pytest.mark.parametrize(
    "setting",
    [{"privacy.keep_seen": False}, {"privacy.never": [PAGE.site]}, {"privacy.allow_list": True}],
)
def test_the_settings_keep_seen_pages_out(agent, setting):
    config.change(agent.home, setting)
    agent.learner.record([glance(PAGE)])
    assert sql(agent, "SELECT * FROM experiences") == []
