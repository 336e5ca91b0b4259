import pytest

from agent.base import config
from agent.base.errors import BadUsage
from agent.base.observation import Observation
from agent.core import sites
from agent.core.topic_choices import topic_choices
from agent.features.search.search import plan
from agent.features.topics import editing
from tests.support.application import app_of
from tests.support.engines import AGENTS, play
from tests.support.pages import AGENTS_RESULTS, BAKING, SOFTWARE, TRAVEL

SENSES = {url: sense for sense, url, _, _ in AGENTS_RESULTS}
ENGINES_ORDER = list(SENSES)


@pytest.fixture
def find(web, agent, run_async):
    play(web, duckduckgo=AGENTS)
    return lambda query="agents", **wishes: run_async(app_of(agent).search.search(query, **wishes))


def read(agent, articles):
    agent.learner.learn([article.observation() for article in articles])


def urls(results):
    return [result["url"] for result in results]


def senses(results):
    return [SENSES[url] for url in urls(results)]


@pytest.mark.parametrize("articles", [[], BAKING])
def test_without_bearing_the_engines_order_stands(agent, find, articles):
    read(agent, articles)
    found = find(threshold=1)
    assert (urls(found["results"]), found["hidden"]) == (ENGINES_ORDER, [])
    assert not found["personalised"]
    assert not any(result["topic"] or result["because"] for result in found["results"])
    assert found["engines"]["duckduckgo"] == {"status": "ok", "results": 8, "detail": ""}


def test_the_profile_picks_the_sense_and_says_why(agent, find):
    read(agent, SOFTWARE + BAKING)
    found = find()
    assert found["personalised"]
    assert senses(found["results"]) == ["software"] * 3
    assert len(found["hidden"]) == 5
    for result in found["results"]:
        assert 0.5 <= result["relevance"] <= 1
        assert "agent" in result["topic"].lower()
        assert {page.url for page in SOFTWARE} >= set(urls(result["because"])) != set()
    assert not any(result["because"] for result in found["hidden"])


def test_the_threshold_comes_from_the_query_or_the_live_settings(agent, find):
    read(agent, SOFTWARE)
    assert (len(find(threshold=0)["results"]), len(find(threshold=1)["results"])) == (8, 0)
    config.change(agent.home, {"search.threshold": 0})
    assert not find()["hidden"]


def test_the_profile_can_be_left_out_or_narrowed_to_a_topic(agent, find):
    read(agent, SOFTWARE + TRAVEL)
    assert urls(find(personal=False)["results"]) == ENGINES_ORDER
    by_url = {result["url"]: result for result in find(threshold=0)["results"]}
    label = by_url["https://ai.example/agents"]["topic"]
    others = [topic for topic in topic_choices(agent.learner) if topic["label"] != label]
    assert set(senses(find(topic=label.upper())["results"])) == {"software"}
    assert set(senses(find(topic=str(others[0]["id"]))["results"])) == {"travel"}


def test_a_topic_is_named_by_its_id_first_and_else_by_its_label_in_any_encoding(agent):
    read(agent, SOFTWARE + TRAVEL + BAKING)
    first, second, third = sorted(topic["id"] for topic in topic_choices(agent.learner))
    editing.rename(agent.learner, first, str(second))
    editing.rename(agent.learner, third, "Cre\u0300me br\u00fblee")
    for name, meant in ((str(second), second), ("cr\u00e8me bru\u0302lee", third)):
        assert plan(agent, "agents", topic=name).topic_id == meant


def test_engines_get_the_same_request_whatever_the_profile(web, agent, find):
    find()
    before = {each.url: (each.body, each.headers.items()) for each in web.asked}
    web.asked.clear()
    read(agent, SOFTWARE)
    later = agent.now() + 3600
    agent.now = lambda: later
    find()
    assert {each.url: (each.body, each.headers.items()) for each in web.asked} == before


def test_a_decoy_is_not_shown_however_well_it_suits_the_profile(web, agent, find):
    read(agent, TRAVEL)
    holidays = [(page.url, page.title, page.text) for page in TRAVEL]
    play(web, duckduckgo=holidays, mwmbl=[(p.url, p.title, p.text) for p in BAKING])
    found = find("sourdough starter")
    assert found["engines"]["duckduckgo"]["status"] == "unrelated"
    assert set(urls(found["results"] + found["hidden"])) == {page.url for page in BAKING}


def test_operators_are_enforced_on_engines_that_ignore_them(find):
    found = find('"software agents" -site:ai.example')
    assert (urls(found["results"]), found["left_out"]) == (["https://systems.example/mas"], 7)


def test_rules_beat_learning(agent, find):
    read(agent, SOFTWARE)
    sites.set_rule(agent.store, "pin", ["https://www.Cover.example/any"])
    sites.set_rule(agent.store, "block", ["ai.example"])
    sites.set_rule(agent.store, "lower", ["systems.example"])
    sites.set_rule(agent.store, "raise", ["homes.example"])
    found = find()
    shown = urls(found["results"])
    assert (shown[0], shown[-1]) == ("https://cover.example/agents", "https://systems.example/mas")
    assert "https://homes.example/agents" in shown
    assert "https://ai.example/agents" not in shown + urls(found["hidden"])
    sites.set_rule(agent.store, "clear", ["cover.example", "ai.example", "homes.example"])
    assert sites.rules(agent.store) == {"systems.example": "lower"}


def test_full_text_is_fetched_only_when_asked_for(web, agent, find):
    read(agent, SOFTWARE[:3])
    vague = "https://vague.example/post"
    play(web, duckduckgo=[(vague, "Notes from Tuesday", "Some thoughts."), *AGENTS])
    web[vague] = SOFTWARE[3].html
    assert vague in urls(find()["hidden"])
    assert not web.asked_of("vague.example")
    config.change(agent.home, {"search.full_text": True})
    assert vague in urls(find()["results"])


@pytest.mark.parametrize(
    "wishes", [{"threshold": 1.5}, {"threshold": float("nan")}, {"page": 0}, {"topic": "none"}]
)
def test_a_bad_wish_is_refused_before_any_engine_is_asked(web, find, wishes):
    with pytest.raises(BadUsage):
        find(**wishes)
    assert not web.asked


@pytest.mark.parametrize(
    ("pages", "known", "unknown"),
    [
        (
            ["Tisch und Bank für den Garten aus Holz", "Eine Bank aus Holz ist gut für den Garten"],
            ["Bank", "Eine Bank für das Konto und den Kredit", "Eine Bank aus Holz für den Garten"],
            [
                "Knie",
                "Wenn das Knie bei der Arbeit weh tut",
                "Das Knie und die Übungen für das Gelenk",
            ],
        ),
        (
            ["Ягуар — хищник семейства кошачьих", "Ягуар, пума: хищники тропических лесов"],
            ["ягуар", "Купить автомобиль Ягуар", "Ягуар, хищник лесов Южной Америки"],
            ["ипотека", "Ипотека: первоначальный взнос", "Семейная ипотека, льготная программа"],
        ),
    ],
)
def test_a_foreign_query_is_known_by_its_words_and_not_by_being_foreign(
    agent, web, find, pages, known, unknown
):
    def search_among(query, *titles):
        play(web, duckduckgo=[(f"https://{n}.example/", each, "") for n, each in enumerate(titles)])
        return find(query)

    agent.learner.learn(
        [Observation(f"https://r{n}.example/", agent.now(), each) for n, each in enumerate(pages)]
    )
    assert search_among(*known)["results"][0]["title"] == known[-1]
    found = search_among(*unknown)
    assert (found["personalised"], len(found["results"])) == (False, 2)
