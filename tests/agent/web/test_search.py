import threading
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from agent.service.searching import search, search_ranking
from agent.web import search_page
from profile_store import clicks, experiences, feedback
from tests.support.engines import AGENTS, answer, play
from tests.support.pages import BAKING, SOFTWARE
from tests.support.web import Reply


@pytest.fixture
def show(web, agent, ui):
    agent.learner.learn([article.observation() for article in SOFTWARE + BAKING])
    play(web, duckduckgo=AGENTS)
    return lambda address="/search?q=agents": BeautifulSoup(ui.get(address).text, "lxml")


def links(page, within="#results"):
    return [link["href"] for link in page.select(f"{within} .target")]


def submit(ui, button):
    form = button.find_parent("form")
    fields = {field["name"]: field["value"] for field in [*form.select("input"), button]}
    referer = {"Referer": f"{ui.base_url}/search?q=agents"}
    return BeautifulSoup(ui.post(form["action"], data=fields, headers=referer).text, "lxml")


def test_the_page_and_the_api_agree(show, ui):
    page, found = show(), ui.get("/api/search?q=agents").json()
    assert sorted(links(page)) == sorted(result["url"] for result in found["results"])
    assert links(page, ".fold") == [result["url"] for result in found["hidden"]]
    assert f"{len(found['hidden'])} results below" in page.select_one(".fold summary").text
    assert page.select_one(".why cite").text in {article.title for article in SOFTWARE}
    assert len(page.select(".read li")) == 3


def test_a_quick_engine_with_only_other_senses_takes_one_place_only(web, agent, show, monkeypatch):
    ranked = threading.Event()

    def rank(*arguments):
        results = search_ranking.rank(*arguments)
        if results:
            ranked.set()
        return results

    monkeypatch.setattr(search, "rank", rank)
    monkeypatch.setattr(search_page, "PATIENCE", 60)
    play(
        web,
        duckduckgo=AGENTS[:2] + AGENTS[3:5],
        keenable=lambda asked: (ranked.wait(60), answer("keenable", AGENTS))[1],
    )
    page = show()
    assert {url for url, _, _ in AGENTS[1:2] + AGENTS[3:5]} <= set(links(page, ".fold"))
    assert "Sort again" in page.text


def test_a_failed_engine_is_named_beside_the_results(web, show):
    play(web, duckduckgo=AGENTS, keenable=Reply(status=429))
    page = show()
    assert "Keenable" in page.select_one(".summary .failed").text
    assert "too many requests" in page.select_one("#engines").text
    assert len(links(page, "main")) == len(AGENTS)


def test_reading_is_searched_when_no_engine_answers_and_on_its_own(web, show):
    failing = dict.fromkeys(["duckduckgo", "keenable", "mwmbl", "wikipedia"], Reply(status=500))
    play(web, **failing)
    assert links(show("/search?q=gummy&in=read"))[0] == BAKING[1].url
    assert not web.asked
    page = show("/search?q=gummy")
    assert "No engine gave an answer" in page.text
    assert page.select_one(".read li a")["href"] == BAKING[1].url


def test_a_folded_sense_is_one_click_away_and_asks_no_engine(web, show):
    senses = show().select(".senses a")
    asked = len(web.asked)
    assert "software" in senses[0].text and "yours" in senses[0].text
    [insurance] = [sense for sense in senses if "insurance" in sense.text]
    assert "https://cover.example/agents" in links(show(insurance["href"]))
    assert len(web.asked) == asked


def test_narrower_and_wider_queries_are_offered(show):
    assert "agents software" in show().select_one("[aria-label=Narrower]").text
    page = show("/search?q=agents+site:none.example")
    assert page.select_one("[aria-label=Wider] a").text == "agents"
    assert "8 results left out" in page.text


def test_the_page_says_when_the_profile_had_no_say(web, show):
    play(web, duckduckgo=[("https://tax.example/", "Tax returns", "How to file a tax return")])
    assert "engines’ order, with nothing hidden" in show("/search?q=tax").text
    assert "without your profile" in show("/search?q=tax&topic=off").text


def test_markup_from_engines_and_queries_stays_text(web, show):
    attack = '"><script>alert(1)</script><!-- pieces --> agents'
    play(web, keenable=[(f"https://a.example/{attack}", attack, attack), ("javascript:1", "x", "")])
    page = show("/search?threshold=0&q=agents <img/src=x><!-- pieces -->")
    assert links(page) == [f"https://a.example/{attack}"]
    assert page.select_one(".target").text == attack
    assert not page.select("main script, main img")


@pytest.mark.parametrize(
    "params", ["q=-a", "q=" + "a" * 3000, "q=a&threshold=x", "q=a&page=1.5", "q=a&topic=99"]
)
def test_a_bad_search_gets_a_plain_message(ui, params):
    page, api = ui.get(f"/search?{params}"), ui.get(f"/api/search?{params}", headers={"Accept": ""})
    assert (page.status_code, api.status_code) == (400, 400)
    assert BeautifulSoup(page.text, "lxml").select_one(".notice.bad").text == api.json()["error"]


def test_the_empty_page_says_who_receives_queries(ui):
    assert "logs keyless queries" in ui.get("/search").text


def test_a_site_is_blocked_from_a_result_and_cleared_from_the_list(show, ui):
    page = show()
    first = links(page)[0]
    assert first not in links(submit(ui, page.select_one("[value=block]")), "main")
    assert first in links(submit(ui, show("/search").select_one("[value=clear]")))


def test_more_like_this_unfolds_a_result(show, ui):
    page = show()
    after = submit(ui, page.select_one(".fold [value=more]"))
    assert "You will see more like" in after.text
    assert links(page, ".fold")[0] in links(after)
    assert "Because you read or liked" in after.text
    assert "or liked" not in page.text


def test_a_threshold_can_be_kept(show, ui, agent):
    submit(ui, show("/search?q=agents&threshold=0").select_one("aside [name=threshold]"))
    assert agent.settings.search.threshold == 0


def test_a_click_is_counted_once_with_both_ranks(show, ui, agent):
    page = show()
    for rank in (2, 2, 99):
        assert ui.post(f"{page.select_one('#found')['data-clicks']}{rank}").status_code == 204
    plain_rank = [url for url, _, _ in AGENTS].index(links(page)[1]) + 1
    with agent.store.reading() as db:
        assert clicks.summary(db) == clicks.Summary(1, 2, plain_rank, 1, 0)
        assert max(page.successes for page in experiences.by_id(db, range(9)).values()) == 1
        assert len(db.execute(feedback.passed_over.select()).all()) == 1


def test_no_click_is_kept_while_paused(show, ui, agent):
    agent.home.pause()
    ui.post(f"{show().select_one('#found')['data-clicks']}1")
    with agent.store.reading() as db:
        assert clicks.summary(db).clicks == 0


def test_it_installs_as_a_search_engine(ui):
    ui.cookies.clear()
    description = ElementTree.fromstring(ui.get("/opensearch.xml").content)
    assert description.find("{*}Url").get("template") == f"{ui.base_url}/search?q={{searchTerms}}"
