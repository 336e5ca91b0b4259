import json
from contextlib import closing

import pytest

from agent.base.errors import BadUsage
from agent.core.agent import Agent
from agent.features.search.engines.contract import Hit
from agent.features.search.merging import of_one_engine
from agent.features.search.scoring import judge_results
from agent.features.topics import cards, editing, inspection
from agent.text.document import Document
from tests.support.pages import AGENTS_RESULTS, ASTRONOMY, BAKING, SOFTWARE, TRAVEL
from tests.support.product import make_home


@pytest.fixture
def friend(tmp_path, web, describer):
    friend = Agent(make_home(tmp_path / "friend", web), describer=describer)
    with closing(friend.store):
        friend.learner.learn([each.observation() for each in SOFTWARE[:2] + BAKING + ASTRONOMY])
        yield friend


def ids(agent):
    return {topic["label"]: topic["id"] for topic in inspection.outline(agent)}


def card_of(agent, recommend=()):
    return json.dumps(cards.make(agent, list(ids(agent).values()), list(recommend), "A friend"))


def test_a_card_holds_only_what_was_chosen(friend):
    card = json.dumps(cards.make(friend, [ids(friend)["Software agents"]], []))
    assert "Software agents" in card
    assert not any(word in card.lower() for word in ("example", "http", "sourdough"))
    with pytest.raises(BadUsage, match="in your history"):
        card_of(friend, [TRAVEL[0].url])


def test_a_muted_subtopic_stays_off_the_card(friend):
    top, below, _ = ids(friend).values()
    terms = cards.make(friend, [top], [])["topics"][0]["terms"]
    editing.move(friend.learner, below, top)
    assert [each["parent"] for each in cards.make(friend, [top], [])["topics"]] == [None, 1]
    editing.weigh(friend.learner, below, "muted")
    assert cards.make(friend, [top], [])["topics"][0]["terms"] == terms
    assert len(cards.make(friend, [top], [])["topics"]) == 1


def test_a_page_is_recommended_by_its_address_as_people_type_it(friend):
    card = json.loads(card_of(friend, [BAKING[0].url.removeprefix("https://")]))
    assert [page["url"] for page in card["recommendations"]] == [BAKING[0].url]


def test_a_topic_of_the_same_name_is_shared_whatever_its_terms(friend):
    editing.rename(friend.learner, ids(friend)["Software agents"], "Work")
    topic = {"id": 1, "label": "work", "terms": ["meetings", "payroll"]}
    card = {"format": "personal-searcher-card", "version": 1, "topics": [topic]}
    compared = cards.compare(friend, json.dumps(card))
    assert ([each["mine"] for each in compared["shared"]], compared["only_theirs"]) == (
        ["Work"],
        [],
    )


def test_comparing_finds_the_shared_topic_and_ranks_recommendations(agent, friend):
    agent.learner.learn([each.observation() for each in SOFTWARE[2:] + TRAVEL])
    compared = cards.compare(agent, card_of(friend, [BAKING[0].url, SOFTWARE[0].url]))
    (match,) = compared["shared"]
    assert match["theirs"] == "Software agents"
    assert "agents" in match["mine"].lower()
    assert len(compared["only_theirs"]) == 2
    assert [page["url"] for page in compared["recommendations"]] == [SOFTWARE[0].url, BAKING[0].url]
    assert inspection.overview(agent)["experiences"] == 5


def test_an_empty_profile_shares_nothing(agent, friend):
    assert cards.compare(agent, card_of(friend, [BAKING[0].url]))["shared"] == []


def test_a_card_seeds_a_new_profile_once(agent, friend):
    top, below, _ = ids(friend).values()
    editing.move(friend.learner, below, top)
    card = card_of(friend)
    assert cards.seed(agent, card) == {"topics": 3, "added": 3}
    assert cards.seed(agent, card) == {"topics": 3, "added": 0}
    shapes = [
        {t["label"]: t["depth"] for t in inspection.outline(each)} for each in (agent, friend)
    ]
    assert shapes[0] == shapes[1]
    results = [Document(*result) for _, *result in AGENTS_RESULTS]
    shown = judge_results(
        agent, "agents", of_one_engine(Hit(r.url, r.title, r.text) for r in results)
    ).shown()
    assert {AGENTS_RESULTS[index][0] for index in shown} == {"software"}

    agent.learner.learn([SOFTWARE[3].observation()])
    assert inspection.detail(agent, ids(agent)["Software agents"])["experiences"] == 2
