"""Expiry, forgetting and export of pages that were only seen."""

from dataclasses import replace

import pytest

from agent.base import config
from agent.base.observation import Observation
from agent.base.progress import no_progress
from agent.core.agent import Agent
from agent.features.data import expiry, export, forget
from agent.features.data.restore import restore
from agent.features.reading import stored_pages
from profile_store.records import DAY, HOUR
from tests.agent.core.test_seen import NOW, PAGE, found, glance, sql
from tests.agent.features.data.test_forget import SECRETS, traces
from tests.support.pages import BAKING, SOFTWARE, TRAVEL
from tests.support.product import make_home

SECRET = SECRETS[0]


def seen(agent):
    return {url for (url,) in sql(agent, "SELECT url FROM v_seen")}


@pytest.fixture
def other(tmp_path, web, describer):
    other = Agent(make_home(tmp_path / "other", web), describer=describer)
    yield other
    other.store.close()


def carry(source, target):
    (file := source.home.path.with_name("export")).write_bytes(
        b"".join(export.as_jsonl(source.store))
    )
    return restore(target, file, no_progress)


def test_a_page_expires_unless_it_was_seen_again_read_or_noted(agent):
    old, again, read, noted = (*BAKING[:2], *TRAVEL[:2])
    agent.learner.learn([read.observation(NOW - 200 * DAY)])
    agent.learner.record(glance(each, NOW - 91 * DAY) for each in (old, again, read, noted))
    agent.learner.record([replace(glance(again, NOW - 89 * DAY), text="Rewritten")])
    stored_pages.set_note(agent.store, noted.url, "Ask Ines")
    expiry.expire_seen(agent)
    assert seen(agent) == {again.url, noted.url}
    assert sql(agent, "SELECT url FROM v_experiences") == [(read.url,)]
    assert old.url not in found(agent, "wild yeast")
    ages = sql(agent, f"SELECT ({NOW} - at) / {DAY} FROM visits ORDER BY 1")
    assert (ages, sql(agent, "SELECT * FROM earlier_texts")) == ([(89,), (91,), (200,)], [])


def test_a_command_without_a_service_finds_no_expired_page(agent, product):
    agent.learner.record([glance(PAGE, NOW - 91 * DAY), glance(BAKING[1])])
    product.json("profile")
    assert seen(agent) == {BAKING[1].url}


def test_switching_it_off_erases_what_was_kept(agent):
    agent.learner.learn([glance(SECRET), glance(PAGE), SOFTWARE[0].observation()])
    stored_pages.set_note(agent.store, PAGE.url, "Ask Ines")
    config.change(agent.home, {"privacy.keep_seen": False})
    expiry.expire_seen(agent)
    assert (seen(agent), traces(agent)) == ({PAGE.url}, [])
    assert sql(agent, "SELECT url FROM v_experiences") == [(SOFTWARE[0].url,)]


@pytest.mark.parametrize(
    "scope",
    [{"url": SECRET.url}, {"site": SECRET.site}, {"since": NOW - HOUR}, {"everything": True}],
)
def test_forgetting_leaves_no_trace_and_no_import_brings_it_back(agent, scope):
    agent.learner.record([glance(SECRET, NOW - 100)])
    assert forget.forget(agent, **scope)["pages"] == 1
    agent.learner.record([replace(glance(SECRET, NOW - 100), source="history")])
    assert (seen(agent), traces(agent)) == (set(), [])


def test_forgetting_the_reading_leaves_the_page_as_it_was_seen(agent):
    agent.learner.record(glance(each, NOW - DAY) for each in SECRETS)
    agent.learner.learn(each.observation(NOW, rating=1) for each in SECRETS)
    assert sql(agent, "SELECT * FROM v_topics")
    forget.forget(agent, since=NOW - HOUR)
    assert seen(agent) == {each.url for each in SECRETS}
    assert sql(agent, "SELECT * FROM topics") == sql(agent, "SELECT * FROM cases") == []
    assert set(sql(agent, "SELECT read_at, interest, rating FROM experiences")) == {
        (NOW - DAY, 0, 0)
    }


@pytest.mark.parametrize("dated", [True, False])
def test_forgetting_a_glance_leaves_what_was_learned_before(agent, dated):
    agent.learner.learn([PAGE.observation(NOW - DAY, dated=dated, reason="Bookmarked")])
    before = sql(agent, "SELECT * FROM experiences, texts")
    agent.learner.record([glance(PAGE)])
    erased = forget.forget(agent, since=NOW - HOUR)
    assert (erased["pages"], erased["visits"]) == (0, 1)
    assert sql(agent, "SELECT * FROM experiences, texts") == before


def test_forgetting_a_glance_takes_back_the_text_that_it_filled_in(agent):
    agent.learner.learn([Observation(PAGE.url, NOW - DAY, "Saved")])
    agent.learner.record([replace(glance(SECRET), url=PAGE.url)])
    forget.forget(agent, since=NOW - HOUR)
    assert (sql(agent, "SELECT title, text FROM texts"), traces(agent)) == ([("Saved", "")], [])


def test_an_export_carries_seen_pages_and_notes_but_the_table_does_not(agent, other):
    agent.learner.learn([glance(PAGE), SOFTWARE[0].observation(NOW - DAY), glance(SOFTWARE[0])])
    for url in (PAGE.url, SOFTWARE[0].url):
        stored_pages.set_note(agent.store, url, "Two\nlines")
    tally = carry(agent, other)
    assert (tally.learned, tally.skipped) == (1, {"only seen": 1})
    assert list(export.as_jsonl(other.store)) == list(export.as_jsonl(agent.store))
    assert seen(other) == {PAGE.url}
    assert PAGE.url.encode() not in b"".join(export.as_csv(agent.store))


def test_a_backup_is_restored_whole_after_some_pages_were_seen(agent, other):
    agent.learner.learn(each.observation(NOW - DAY) for each in BAKING)
    other.learner.record([glance(PAGE)])
    carry(agent, other)
    for view in ("v_topics", "v_experiences"):
        assert set(sql(other, f"SELECT * FROM {view}")) == set(sql(agent, f"SELECT * FROM {view}"))


@pytest.mark.parametrize("seen_at", [NOW - DAY, NOW])
def test_a_merge_in_either_direction_keeps_the_reading_and_both_notes(agent, other, seen_at):
    agent.learner.learn([PAGE.observation(NOW - DAY)])
    other.learner.record([glance(PAGE, seen_at)])
    stored_pages.set_note(agent.store, PAGE.url, "Mine")
    stored_pages.set_note(other.store, PAGE.url, "Yours")
    for source, target in [(other, agent), (agent, other), (other, agent)]:
        carry(source, target)
    for each in (agent, other):
        assert sql(each, "SELECT seen_only, read_at, interest, note FROM experiences") == [
            (0, NOW - DAY, 0.8, "Mine\n\nYours")
        ]
        assert sql(each, "SELECT at FROM visits WHERE NOT seen_only") == [(NOW - DAY,)]


def test_no_seen_page_is_restored_where_they_are_switched_off(agent, other):
    agent.learner.record([glance(SECRET)])
    config.change(other.home, {"privacy.keep_seen": False})
    assert (carry(agent, other).skipped, traces(other)) == ({"only seen": 1}, [])
