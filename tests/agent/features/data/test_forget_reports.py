"""What a site says about links changes nothing that does not go with the site."""

import time

import pytest

from agent.core import feedback
from agent.features.data import export, forget
from agent.features.data.restore import restore
from agent.text.document import Document
from profile_store.feedback import links
from profile_store.records import DAY
from tests.support.pages import SOFTWARE

LIAR, HONEST = "https://www.a.liar.example/page", "https://honest.example/"
LINK = Document("https://victim.example/story", "A story")


def standing(agent):
    """The first page's successes on disk and in memory, and the sites behind the followed links."""
    with agent.learner.reading() as profile, agent.store.reading() as db:
        stored = db.exec_driver_sql("SELECT successes FROM experiences WHERE id = 1").scalar()
        [held] = profile.cases.columns["successes"][profile.cases.rows([1])]
        assert held == stored
        return stored, sorted(link.from_site for link in links(db))


@pytest.fixture
def agent(agent):
    agent.learner.learn(page.observation(time.time() - DAY) for page in SOFTWARE)
    feedback.followed(agent, [1])
    feedback.link_followed(agent, LINK, [1], HONEST)
    return agent


def lie(agent):
    feedback.link_followed(agent, LINK, [1], LIAR)
    for number in range(110):
        feedback.link_followed(agent, Document(f"{LINK.url}/{number}", "Planted"), [1], LIAR)
    assert standing(agent) == (113, ["a.liar.example"] * 30 + ["honest.example"])


@pytest.mark.parametrize("scope", [{"site": "liar.example"}, {"url": LIAR}])
def test_forgetting_a_site_undoes_its_reports_and_no_others(agent, scope, tmp_path):
    lie(agent)
    (file := tmp_path / "profile.jsonl").write_bytes(b"".join(export.as_jsonl(agent.store)))
    forget.forget(agent, **scope)
    assert standing(agent) == (2, ["honest.example"])
    assert b"Planted" not in agent.home.database.read_bytes()
    if "site" in scope:
        restore(agent, file, lambda *_: None)
        assert standing(agent) == (2, ["honest.example"])


def test_an_excluded_site_loses_its_reports_and_can_make_none(agent):
    lie(agent)
    forget.exclude(agent, "liar.example")
    feedback.link_followed(agent, LINK, [1], LIAR)
    assert standing(agent) == (2, ["honest.example"])


def test_reports_go_with_their_time(agent):
    forget.forget(agent, since=time.time() - 3600)
    assert standing(agent) == (1, [])
