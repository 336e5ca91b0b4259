import pytest

from agent.base.errors import BadUsage, Failure
from agent.features.topics import inspection
from agent.features.topics.explaining import MAX_CHARACTERS, explain
from tests.support.pages import ASTRONOMY, BAKING, SOFTWARE, publish


@pytest.fixture
def score(agent, run_async):
    agent.learner.learn([article.observation() for article in BAKING[:2] + SOFTWARE])
    return lambda subject: run_async(explain(agent, subject))


def test_text_is_scored_with_reasons(score):
    verdict = score("Baking a rye loaf with a sourdough starter")
    assert verdict["passes"]
    assert "Sourdough" in verdict["topics"][0]["label"]
    assert verdict["pages"][0]["url"] in {article.url for article in BAKING}
    assert {"sourdough", "baking"} <= set(verdict["words"])
    assert not score("Cheap winter tyres for vans")["passes"]


def test_an_address_is_fetched_and_not_learned(agent, score, web):
    publish(web, [BAKING[2], ASTRONOMY[0]])
    verdict = score(BAKING[2].url)
    assert (verdict["title"], verdict["passes"]) == (BAKING[2].title, True)
    assert not score(ASTRONOMY[0].url)["passes"]
    assert inspection.overview(agent)["experiences"] == 6


def test_a_page_that_was_read_needs_no_fetching(score):
    assert score(SOFTWARE[0].url)["title"] == SOFTWARE[0].title


def test_what_cannot_be_scored_is_explained(score):
    with pytest.raises(Failure, match=r"not read.*Paste its text"):
        score("https://nowhere.example/page")
    with pytest.raises(BadUsage, match="Give an address"):
        score(" \n")
    with pytest.raises(BadUsage, match="at most"):
        score("x" * (MAX_CHARACTERS + 1))


def test_an_address_needs_no_scheme_but_a_dotted_name_is_text(score, web):
    assert score(SOFTWARE[0].url.removeprefix("https://"))["url"] == SOFTWARE[0].url
    assert [score(text)["url"] for text in ("node.js", "TCP/IP", "3.5/5")] == ["", "", ""]
    assert web.asked == []
