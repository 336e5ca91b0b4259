"""One page under several addresses."""

from dataclasses import replace

import pytest

from agent.base.addresses import key_of
from agent.base.observation import Observation
from agent.features.data import forget, rekeying
from agent.features.reading import stored_pages
from profile_store import forgotten
from profile_store.records import DAY
from tests.agent.core.test_seen import NOW, PAGE, sql
from tests.agent.features.data.test_seen import carry, other  # noqa: F401
from tests.support.pages import BAKING


def at(query, days_ago=0, article=PAGE):
    return replace(article.observation(NOW - days_ago * DAY), url=PAGE.url + query, source="pages")


def pages(agent):
    return sql(agent, "SELECT count(*) FROM experiences")[0][0]


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("queries", [("", "?wk=1", "?zz=b"), ("?t=7&wk=1", "?t=7", "?wk=2&t=7")])
def test_unknown_parameters_that_change_nothing_make_one_page(agent, queries, together):
    observations = [at(query, days) for days, query in enumerate(queries)]
    for batch in [observations] if together else [[each] for each in observations]:
        agent.learner.record(batch)
    assert pages(agent) == 1
    for query in queries:
        assert len(stored_pages.show(agent.store, PAGE.url + query)["visits"]) == 3


def test_pages_stay_apart_if_their_text_or_their_id_differs_or_they_have_no_text(agent):
    bare = (Observation(f"{PAGE.url}?n={n}", NOW, "Shop", "Loading") for n in (1, 2))
    different = replace(at("?lang=de"), text=BAKING[1].text)
    agent.learner.record([at("?id=1"), at("?id=2"), different, *bare])
    assert pages(agent) == 5


def test_an_address_becomes_a_page_again_when_its_text_differs(agent):
    agent.learner.record([at("", 2), at("?part=2", 1)])
    agent.learner.record([at("?part=2", 0, BAKING[1])])
    assert sql(agent, "SELECT text FROM texts") == [(each.text,) for each in BAKING[:2]]
    assert sql(agent, "SELECT * FROM aliases") == []


@pytest.mark.parametrize("query", ["", "?wk=1"])
def test_any_of_its_addresses_forgets_a_restored_page_for_good(agent, other, query):  # noqa: F811
    observations = [at("", 2), at("?wk=1", 1)]
    agent.learner.record(observations)
    carry(agent, other)
    assert forget.forget(other, url=PAGE.url + query)["pages"] == 1
    assert other.learner.record(observations).skipped == {"forgotten": 2}
    assert sql(other, "SELECT * FROM aliases") == []


def store_as_the_first_release_did(agent, *observations):
    for number, seen in enumerate(observations):
        agent.learner.learn([replace(seen, url=f"https://old.example/{number}")])
        key = key_of(PAGE.url) + seen.url.removeprefix(PAGE.url)
        sql(
            agent,
            f"UPDATE experiences SET key = '{key}', url = '{seen.url}' WHERE id = {number + 1}",
        )
        sql(agent, f"INSERT INTO clicks VALUES ('{key}', '{PAGE.site}', {NOW}, 1, 1)")


def test_old_keys_are_made_again_and_copies_are_merged(agent):
    store_as_the_first_release_did(agent, at("?rdt=1", 2), at("?share_id=a", 1), at("?b=1&a=2"))
    rekeying.renew_keys(agent)
    keys = [(key_of(PAGE.url),), (key_of(f"{PAGE.url}?b=1&a=2"),)]
    assert sql(agent, "SELECT key FROM experiences ORDER BY 1") == keys
    assert sql(agent, "SELECT DISTINCT key FROM clicks ORDER BY 1") == keys
    assert len(stored_pages.show(agent.store, f"{PAGE.url}?rdt=1")["visits"]) == 2
    agent.learner.study()
    with agent.learner.reading() as profile:
        assert len(profile.cases) == 2


def test_an_old_page_with_another_text_is_not_merged_and_can_be_forgotten(agent):
    store_as_the_first_release_did(agent, at(""), at("?pin=12", 1, BAKING[1]))
    rekeying.renew_keys(agent)
    assert pages(agent) == 2
    forget.forget(agent, url=f"{PAGE.url}?pin=12")
    assert pages(agent) == 0


def test_what_was_forgotten_under_an_old_key_stays_out(agent):
    with agent.store.writing() as db:
        digest = forgotten.digest(f"{key_of(PAGE.url)}?rdt=1")
        forgotten.add(db, [(digest, forgotten.Span(0, NOW))])
    assert agent.learner.record([at("?rdt=1&utm_source=x", 1)]).skipped == {"forgotten": 1}
