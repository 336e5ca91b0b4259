import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.base import config
from agent.base.locks import LockOrderError
from agent.base.observation import HISTORY, RATING, Observation
from agent.core.agent import Agent
from profile_store import experiences, texts
from profile_store.records import DAY
from tests.support.pages import ALL, BAKING, SOFTWARE

NOON = 20_000 * DAY + DAY / 2


def rows(agent, query):
    with agent.store.reading() as db:
        return [tuple(row) for row in db.exec_driver_sql(query)]


def stored(agent):
    with agent.store.reading() as db:
        (experience,) = experiences.where(db, True)
        text = texts.by_id(db, [experience.id])[experience.id]
        return experience, text, experiences.visits_to(db, [experience.id])


def test_a_page_becomes_a_case_with_terms_a_vector_a_visit_and_a_topic(agent):
    assert agent.learner.learn(page.observation() for page in SOFTWARE).learned == len(SOFTWARE)
    assert rows(agent, "SELECT count(*) FROM visits") == [(len(SOFTWARE),)]
    query = "SELECT count(*) FROM cases WHERE terms ->> 'agent' > 0 AND length(vector) >= 384"
    assert rows(agent, query) == [(len(SOFTWARE),)]
    ((label, count),) = rows(agent, "SELECT label, experiences FROM v_topics")
    assert "agent" in label.lower()
    assert count == len(SOFTWARE)


def test_excluded_pages_are_counted_and_leave_no_trace(agent):
    urls = ["https://mybank.example/", "https://a.example/login", "http://10.0.0.1/", "ftp://a"]
    tally = agent.learner.learn(Observation(url, NOON, "Title") for url in urls)
    assert (tally.learned, tally.skipped.total(), len(tally.skipped)) == (0, 4, 4)
    assert rows(agent, "SELECT * FROM experiences") == []


def test_a_view_that_is_reported_again_is_one_visit_that_grows(agent):
    first = SOFTWARE[0].observation(NOON, interest=0.5, seconds=20)
    agent.learner.learn([first])
    agent.learner.learn([replace(first, at=NOON + 5, interest=0.9, seconds=90)])
    experience, _, (visit,) = stored(agent)
    assert (experience.interest, visit.at, visit.seconds) == (0.9, NOON, 90)


def test_a_bare_title_never_replaces_a_text_and_a_text_fills_a_bare_title(agent):
    page = SOFTWARE[0]
    agent.learner.learn([Observation(page.url, NOON, "Old title", source=HISTORY)])
    agent.learner.learn([page.observation(NOON - DAY)])
    agent.learner.learn([Observation(page.url, NOON + DAY, "New title", source=HISTORY)])
    experience, text, visits = stored(agent)
    assert (text.title, text.text) == (page.title, page.text)
    assert (experience.read_at, len(visits)) == (NOON + DAY, 3)


def test_importing_again_does_not_undo_a_later_rating(agent):
    liked = SOFTWARE[0].observation(NOON, rating=1, source="pages")
    agent.learner.learn([liked, replace(liked, at=NOON + 10, rating=-1, source=RATING), liked])
    assert stored(agent)[0].rating == -1
    assert rows(agent, "SELECT * FROM v_experiences") == []


def test_no_site_dominates_a_day(agent):
    seen = [Observation(f"https://a.example/{n}", NOON + n, "Title") for n in range(200)]
    agent.learner.record(seen[:100])
    agent.learner.record([*seen[100:], Observation("https://b.example/", NOON, "Title")])
    weights = dict(rows(agent, "SELECT site, sum(interest) FROM experiences GROUP BY site"))
    assert 20 < weights["a.example"] / weights["b.example"] < 70


def test_text_that_sqlite_or_a_terminal_would_choke_on_is_stored_as_text(agent):
    agent.learner.learn([Observation("https://a.example/", NOON, "a\ud800\x1b\nb", "图书馆\x00")])
    _, text, _ = stored(agent)
    assert (text.title, text.text) == ("a b", "图书馆")


def test_recording_anything_twice_changes_nothing(agent):
    observations = st.builds(
        Observation,
        url=st.sampled_from(["https://a.example/1", "http://a.example/1/", "https://a.example/2"]),
        at=st.sampled_from([NOON, NOON + 30, NOON + 80, NOON + DAY]),
        title=st.sampled_from(["", "One", "Two"]),
        text=st.sampled_from(["", "Some text", "Other text"]),
        interest=st.sampled_from([0.4, 0.8]),
        rating=st.sampled_from([0, 1, -1]),
        dated=st.booleans(),
    )

    @given(st.lists(observations, max_size=6))
    def check(seen):
        with agent.store.writing() as db:
            db.execute(experiences.experiences.delete())
        seen = [each if each.dated else replace(each, at=NOON + 2 * DAY) for each in seen]
        first = agent.learner.record(seen)
        assert first.learned + first.skipped.total() == len(seen)
        tables = [f"SELECT * FROM {name}" for name in ("experiences", "visits", "texts")]
        before = [rows(agent, query) for query in tables]
        assert agent.learner.record(seen).learned == 0
        assert [rows(agent, query) for query in tables] == before

    check()


def test_pages_are_studied_newest_first_with_those_of_one_title_together(agent):
    titles = ["Same", "", "Other", "", "Same"]
    seen = [Observation(f"https://a.example/{n}", NOON + n, t) for n, t in enumerate(titles)]
    agent.learner.record(seen)
    assert agent.learner.waiting() == [5, 1, 4, 3, 2]


def test_two_writers_each_see_what_the_other_learned(agent):
    other = Agent(agent.home, describer=agent.describer)
    for number, page in enumerate(ALL):
        (agent, other)[number % 2].learner.learn([page.observation()])
    for each in (agent, other):
        with each.learner.reading() as profile:
            assert len(profile.cases) == len(ALL)
    other.store.close()


def test_a_failed_change_leaves_the_profile_as_the_store_has_it(agent):
    agent.learner.learn(page.observation() for page in BAKING)
    with pytest.raises(sqlite3.OperationalError), agent.learner.changing() as (_, profile):
        profile.cases.remove(list(profile.cases.ids))
        raise sqlite3.OperationalError
    with agent.learner.reading() as profile:
        assert len(profile.cases) == len(BAKING)


def seen_by_another_thread(agent):
    def look():
        with agent.learner.reading() as profile:
            cases, ids = profile.cases, sorted(profile.cases.ids.tolist())
            columns = cases.columns[cases.rows(ids)].tolist()
            return columns, cases.vectors(ids).tolist(), cases.terms(ids), profile.hierarchy.sizes()

    return ThreadPoolExecutor(1).submit(look).result(30)


def test_a_reader_neither_waits_for_a_change_nor_sees_half_of_it(agent):
    agent.learner.learn(page.observation() for page in ALL)
    before = seen_by_another_thread(agent)
    with agent.learner.changing() as (_, profile):
        first, second, *_ = profile.cases.ids.tolist()
        profile.hierarchy.withdraw([first])
        profile.cases.remove([first])
        profile.cases.credit([second], 1, 0)
        assert seen_by_another_thread(agent) == before
    assert len(seen_by_another_thread(agent)[0]) == len(ALL) - 1


def test_a_reader_does_not_wait_while_the_model_makes_labels(agent, monkeypatch):
    describe, seen = agent.describer.describe, []

    def describe_and_look(documents):
        seen.append(seen_by_another_thread(agent)[0])
        return describe(documents)

    monkeypatch.setattr(agent.describer, "describe", describe_and_look)
    agent.learner.learn(page.observation() for page in BAKING)
    assert len(seen) > 1  # The first call is for the pages.
    assert not any(seen)


@pytest.mark.parametrize("outer", ["reading", "changing", "rewriting"])
def test_a_write_that_could_deadlock_fails_at_once(agent, outer):
    with getattr(agent.learner, outer)(), pytest.raises(LockOrderError):
        agent.learner.record([BAKING[0].observation()])
    assert agent.learner.record([BAKING[0].observation()]).learned == 1


def test_a_change_of_model_remakes_the_vectors_and_keeps_the_topics(agent, tmp_path):
    agent.learner.learn(page.observation(time.time() - DAY) for page in ALL)
    placed = "SELECT url, topic_id FROM v_experiences WHERE topic_id"
    before, vectors = rows(agent, placed), rows(agent, "SELECT vector FROM cases")
    for model in (str(tmp_path / "not-there"), ""):
        config.change(agent.home, {"profile.model": model})
        assert len(agent.learner.waiting()) == len(ALL)
        agent.learner.study()
        assert agent.learner.waiting() == []
        assert set(rows(agent, placed)) >= set(before)
        assert agent.describer.words_only == bool(model)
        assert not model or rows(agent, "SELECT vector FROM cases") != vectors
