from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from agent.base.observation import Observation
from profile_store import clicks, experiences, feedback
from profile_store.records import DAY
from tests.support.engines import AGENTS, answer, play
from tests.support.pages import AGENTS_RESULTS, BAKING, SOFTWARE
from tests.support.web import Reply


@pytest.fixture
def show(web, agent, ui):
    agent.learner.learn([article.observation() for article in SOFTWARE + BAKING])
    play(web, duckduckgo=AGENTS)
    return lambda address="/search?q=agents": BeautifulSoup(ui.get(address).text, "lxml")


def links(page, within="#results"):
    """Without those of drafts, which only the script shows."""
    return [link["href"] for link in page.select(f"{within} .target:not(template *)")]


def submit(ui, button):
    form = button.find_parent("form")
    fields = {field["name"]: field["value"] for field in [*form.select("input"), button]}
    referer = {"Referer": f"{ui.base_url}/search?q=agents"}
    return BeautifulSoup(ui.post(form["action"], data=fields, headers=referer).text, "lxml")


def test_the_page_and_the_api_agree(show, ui):
    page, found = show(), ui.get("/api/search?q=agents").json()
    assert links(page) == [result["url"] for result in found["results"]]
    assert links(page, ".fold") == [result["url"] for result in found["hidden"]]
    assert (
        f"{len(found['hidden'])} results that may not fit" in page.select_one(".fold summary").text
    )
    assert page.select_one(".why cite").text in {article.title for article in SOFTWARE}
    assert len(page.select(".read li")) == 3


def test_the_page_says_when_the_users_sense_is_missing(web, show):
    play(web, duckduckgo=[result[1:] for result in AGENTS_RESULTS if result[0] != "software"])
    page = show()
    assert "None of these is in the sense that you have read about, so nothing" in page.text
    assert not page.select(".why, .fold")


def test_a_named_site_and_the_other_senses_are_one_line_away(web, show):
    agency = ("https://agents.example/", "Agents: talent and casting", "Actors for the stage.")
    play(web, duckduckgo=[agency, *AGENTS])
    others = show().select(".summary .others a")
    assert others[0]["href"] == agency[0]
    assert "Insurance agents" in [link.text for link in others]


def test_keenable_is_offered_only_when_no_general_engine_answers(web, show, ui, agent):
    assert not show().select(".fallback")
    play(web, duckduckgo=Reply(status=202), keenable=AGENTS)
    offer = show("/search?q=software+agents").select_one(".fallback")
    assert "It logs the queries" in offer.text and not web.asked_of("api.keenable.ai")
    assert offer.select_one("a[href='https://www.bing.com/search?q=software%20agents']")
    once = show(offer.select_one("a.button")["href"])
    assert links(once) and not once.select(".fallback")
    assert "keenable" not in agent.settings.search.engines
    assert links(submit(ui, offer.select_one("button")))
    assert "keenable" in agent.settings.search.engines


def test_a_failed_engine_is_named_beside_the_results(web, show):
    play(web, duckduckgo=AGENTS, mwmbl=Reply(status=429))
    page = show()
    assert "Mwmbl" in page.select_one(".summary .failed").text
    assert "too many requests" in page.select_one("#engines").text
    assert len(links(page, "main")) == len(AGENTS)


def test_reading_is_searched_when_no_engine_answers_and_on_its_own(web, show):
    failing = dict.fromkeys(["duckduckgo", "keenable", "mwmbl", "wikipedia"], Reply(status=500))
    play(web, **failing)
    assert links(show("/reading?q=gummy"))[0].startswith(f"{BAKING[1].url}#:~:text=")
    assert not web.asked
    page = show("/search?q=gummy")
    assert "No engine gave an answer" in page.text
    assert page.select_one(".read li a")["href"].startswith(BAKING[1].url)
    # One word in common finds the page in the reading, but is no answer to a search of the web.
    assert links(show("/reading?q=gummy+bear+factory+tours"))
    assert not show("/search?q=gummy+bear+factory+tours+after:lunch").select(".read, .bad")


def test_a_folded_sense_is_one_click_away_and_asks_no_engine(web, show):
    senses = show().select(".senses a")
    asked = len(web.asked)
    assert "Artificial intelligence" in senses[0].text and "yours" in senses[0].text
    [insurance] = [sense for sense in senses if "Insurance" in sense.text]
    assert "https://cover.example/agents" in links(show(insurance["href"]))
    assert len(web.asked) == asked


def test_narrower_and_wider_queries_are_offered(show):
    assert "agents software" in show().select_one("[aria-label=Narrower]").text
    page = show("/search?q=agents+site:none.example")
    assert page.select_one("[aria-label=Wider] a").text == "agents"
    assert "8 results left out" in page.text


def test_the_page_says_when_the_profile_had_no_say(web, show):
    play(web, duckduckgo=[("https://tax.example/", "Tax returns", "How to file a tax return")])
    assert "nothing that you have read bears on this" in show("/search?q=tax").text
    assert "without your profile" in show("/search?q=tax&topic=off").text


def test_markup_from_engines_and_queries_stays_text(web, show):
    attack = '"><script>alert(1)</script><!-- pieces --> agents'
    play(
        web,
        duckduckgo=[],
        mwmbl=[(f"https://a.example/{attack}", attack, attack), ("javascript:1", "x", "")],
    )
    page = show("/search?threshold=0&q=agents <img/src=x><!-- pieces -->")
    assert links(page) == [f"https://a.example/{attack}"]
    assert page.select_one(".target").text == attack
    assert not page.select("main script, main img")


@pytest.mark.parametrize(
    "params",
    ["q=-a", "q=" + "a" * 3000, "q=a&threshold=x", "q=a&page=1.5", "q=a&topic=99", "q=a&time=hour"],
)
def test_a_bad_search_gets_a_plain_message(ui, params):
    page, api = ui.get(f"/search?{params}"), ui.get(f"/api/search?{params}", headers={"Accept": ""})
    assert (page.status_code, api.status_code) == (400, 400)
    assert BeautifulSoup(page.text, "lxml").select_one(".notice.bad").text == api.json()["error"]


def test_the_empty_page_says_who_receives_queries(ui):
    assert "duckduckgo.com" in (page := ui.get("/search").text) and "keenable" not in page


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
    assert "You liked" in after.text and "liked <" not in str(page.select(".why"))


def test_a_threshold_can_be_kept(show, ui, agent):
    submit(ui, show("/search?q=agents&threshold=0").select_one("aside [name=threshold]"))
    assert agent.settings.search.threshold == 0


def test_a_click_is_counted_once_with_both_ranks(show, ui, agent):
    page = show()
    for numbers in ("1,2", "1,2", "99", "", "x"):
        assert (
            ui.post(f"{page.select_one('#found')['data-clicks']}?results={numbers}").status_code
            == 204
        )
    plain_rank = [url for url, _, _ in AGENTS].index(links(page)[1]) + 1
    with agent.store.reading() as db:
        assert clicks.summary(db) == clicks.Summary(1, 2, plain_rank, 1, 0)
        assert max(page.successes for page in experiences.by_id(db, range(9)).values()) == 1
        assert len(db.execute(feedback.passed_over.select()).all()) == 1


def test_no_click_is_kept_while_paused(show, ui, agent):
    agent.home.pause()
    ui.post(f"{show().select_one('#found')['data-clicks']}?results=1")
    with agent.store.reading() as db:
        assert clicks.summary(db).clicks == 0


def test_it_installs_as_a_search_engine(ui):
    ui.cookies.clear()
    description = ElementTree.fromstring(ui.get("/opensearch.xml").content)
    assert description.find("{*}Url").get("template") == f"{ui.base_url}/search?q={{searchTerms}}"


def test_a_sites_first_result_and_the_badges_window_offer_the_usual_pages(agent, web, show, ui):
    usual = "https://portal.example/travel/trains"
    agent.learner.record(
        Observation(usual, agent.now() - day * DAY, "<b>Trains", seen_only=True) for day in range(4)
    )
    addresses = "https://portal.example/", "https://portal.example/about"
    play(web, duckduckgo=[(url, f"Portal {url}", "All about the portal.") for url in addresses])
    offered = [r["usual_pages"] for r in ui.get("/api/search?q=portal").json()["results"]]
    assert offered == [[{"url": usual, "title": "<b>Trains"}], []]
    assert show("/search?q=portal").select_one(f".usual a[href='{usual}']").text == "<b>Trains"
    assert not show("/search?q=portal&topic=off").select(".usual")
    assert show(f"/page?url={addresses[0]}").select_one(f"a[href='{usual}']").text == "<b>Trains"


def test_a_reload_retries_a_failed_engine_and_a_change_of_view_does_not(web, ui):
    play(web, duckduckgo=AGENTS, mwmbl=Reply(status=500))
    first, moved = "/search?q=agents", "/search?q=agents&threshold=0"

    def times_asked(address, **headers):
        ui.get(address, headers={"Referer": f"{ui.base_url}{first}", **headers})
        return len(web.asked_of("api.mwmbl.org"))

    assert [times_asked(first), times_asked(moved)] == [1, 1]
    assert times_asked(moved, **{"Cache-Control": "max-age=0"}) == 2
    assert times_asked(first) == 3


def test_a_page_of_repeats_says_so_and_the_controls_stay_on_it(web, show):
    form = "<form><input type=submit value=Next><input type=hidden name=s value=10></form>"
    play(web, duckduckgo=Reply(answer("duckduckgo", AGENTS).body + form))
    page = show("/search?q=agents&page=2&sense=Travel")
    assert "Nothing new on this page" in page.text and "Nothing found" not in page.text
    kept = {field["name"]: field["value"] for field in page.select("#controls [type=hidden]")}
    assert kept == {"q": "agents", "page": "2", "sense": "Travel"}


def test_a_missing_key_links_to_the_settings_and_healthy_engines_are_folded(show):
    engines = show("/search?q=agents&also=brave").select_one("#engines")
    assert engines.select_one(".failed a")["href"].startswith("/settings")
    assert "CC BY-SA" in engines.select_one("details:not([open])").extract().text
    assert "Wikipedia" not in engines.text


def test_a_time_range_reaches_the_engines_that_have_one_and_names_the_rest(web, show, ui):
    url, title, snippet = AGENTS[0]
    play(web, duckduckgo=[(url, title, f"Mar 3, 2026 · {snippet}")])
    page = show("/search?q=agents&time=week&threshold=0")
    assert "Mwmbl, Wikipedia cannot keep to the past week" in page.text
    assert page.select_one(".snippet:not(template *)").text.strip() == f"3 Mar 2026 · {snippet}"
    found = ui.get("/api/search?q=agents&time=week&threshold=0").json()
    assert found["ignored_time"] == ["mwmbl", "wikipedia"]
    assert found["results"][0]["date"] == "2026-03-03"
    show()
    assert [each.query.get("df") for each in web.asked_of("html.duckduckgo.com")] == ["w", None]
