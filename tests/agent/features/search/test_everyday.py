"""Ordinary searches: never worse than the plain engine, and better where the user is known."""

import gzip
import json
import shutil

import pytest

from agent.base.observation import Observation
from agent.core import feedback
from agent.evaluation import episodes, report
from agent.features.importing import imports
from agent.features.search.engines.contract import Hit
from agent.features.search.merging import of_one_engine
from agent.features.search.scoring import judge_results
from agent.text.document import Document
from profile_store import clicks
from profile_store.records import DAY
from tests.benchmarks.relevance import ENGLISH
from tests.support import everyday
from tests.support.application import app_of
from tests.support.engines import AGENTS, play
from tests.support.pages import AGENTS_RESULTS, BAKING

LISTS = {
    line["query"]: {
        engine: [(each["url"], each["title"], each["snippet"]) for each in results]
        for engine, results in line["engines"].items()
    }
    for line in everyday.searches()
}
CHAIN = "replace bicycle chain"
AGENCY = ("https://www.agents.example/", "Agents: talent and casting", "Actors for film and stage.")


@pytest.fixture
def find(web, agent, run_async):
    agent.learner.learn([article.observation() for article in everyday.READER])

    def find(query, **engines):
        play(web, **engines or LISTS[query])
        return run_async(app_of(agent).search.search(query))

    return find


def urls(results):
    return [result["url"] for result in results]


def visit(agent, url, days):
    times = (agent.now() - day * DAY for day in range(days))
    agent.learner.record(Observation(url, at, interest=0, seen_only=True) for at in times)


def test_the_ranking_beats_the_general_engine_with_and_without_the_profile(tmp_path, describer):
    file = episodes.load(everyday.write(tmp_path / "everyday.jsonl"))
    rows = report.summarise_searches(report.run_searches([file], ENGLISH))
    found = {row.measure: row.figures for row in rows}
    for method in (report.OURS, report.NO_PROFILE):
        assert found["nDCG"][method] >= found["nDCG"][report.GIVEN_ORDER] + 0.05
        assert found["best results lost"][method] == found["first result folded"][method] == 0


def test_the_command_replays_everyday_searches(product, tmp_path):
    file, answers = everyday.write(tmp_path / "everyday.jsonl"), tmp_path / "answers.jsonl"
    assert "nDCG" in product.run("evaluate", file, "--answers", answers).stdout
    assert [json.loads(line)["id"] for line in answers.read_text().splitlines()] == list(LISTS)


@pytest.mark.parametrize("query", LISTS)
def test_no_result_of_the_general_engine_is_folded_for_being_unlike_the_reading(find, query):
    assert {url for url, _, _ in LISTS[query]["duckduckgo"]} <= set(urls(find(query)["results"]))


def test_a_small_indexes_junk_is_folded_and_its_good_result_is_not(find):
    found = find(CHAIN)
    assert "https://fixit.example/replace-a-bicycle-chain" in urls(found["results"])[:5]
    assert "https://hotels.example/" in urls(found["hidden"])
    assert {result["reason"] for result in found["hidden"]} == {"weak match"}


def test_the_site_that_a_query_names_is_first(find):
    first = find("lumenpost")["results"][0]
    assert (first["url"], first["reason"]) == ("https://lumenpost.example/", "named site")


def test_a_small_index_cannot_name_a_site(find):
    squatter = ("https://replacebicyclechain.example/", "Casino bonus", "Spin and win.")
    found = find(CHAIN, duckduckgo=LISTS[CHAIN]["duckduckgo"], mwmbl=[squatter])
    assert urls(found["results"])[0] != squatter[0]


def test_a_named_site_in_another_sense_is_shown_last_unless_it_is_a_habit(agent, find):
    found = find("agents", duckduckgo=[AGENCY, *AGENTS])
    assert (found["sense"], urls(found["results"])[3:]) == ("chosen", [AGENCY[0]])
    visit(agent, AGENCY[0], days=10)
    assert urls(find("agents", duckduckgo=[AGENCY, *AGENTS])["results"])[0] == AGENCY[0]


def test_a_site_that_the_user_keeps_returning_to_rises(agent, find):
    url = "https://workshop.example/guides/chain-replacement"
    before = urls(find(CHAIN)["results"]).index(url)
    visit(agent, "https://workshop.example/", days=10)
    assert urls(find(CHAIN)["results"]).index(url) < before


def test_a_result_that_was_opened_rises_and_is_not_folded(agent, find):
    def open_(url, times):
        with agent.store.writing() as db:
            for _ in range(times):
                clicks.add(db, clicks.Click(url[8:], url.split("/")[2], agent.now(), 5, 5))

    open_("https://parts.example/chains", times=3)
    assert urls(find(CHAIN)["results"])[0] == "https://parts.example/chains"
    open_("https://cover.example/agents", times=1)
    assert "https://cover.example/agents" in urls(find("agents", duckduckgo=AGENTS)["results"])


def test_a_list_that_lacks_the_users_sense_says_so_and_folds_nothing(find):
    others = [result[1:] for result in AGENTS_RESULTS if result[0] != "software"]
    found = find("agents", duckduckgo=others)
    assert (found["sense"], found["personalised"], found["hidden"]) == ("missing", False, [])
    assert not any(result["because"] or result["topic"] for result in found["results"])


def test_a_page_that_was_only_rated_is_not_said_to_be_read(agent, find):
    [liked, _] = [result[1:] for result in AGENTS_RESULTS if result[0] == "insurance"]
    feedback.rate(agent, Document(*liked), 1)
    results = find("agents", duckduckgo=AGENTS)["results"]
    verbs = {page["url"]: page["verb"] for result in results for page in result["because"]}
    assert verbs.pop(liked[0]) == "liked"
    assert set(verbs.values()) == {"read"}


def test_only_the_promising_results_of_small_indexes_are_embedded(agent, find):
    many = [(f"https://s{n}.example/", f"Chain store {n}", f"Branch {n}.") for n in range(90)]
    good = LISTS[CHAIN]["mwmbl"][-1]
    found = find(CHAIN, duckduckgo=LISTS[CHAIN]["duckduckgo"], mwmbl=[*many, good])
    assert good[0] in urls(found["results"])[:5]
    assert len(found["results"]) + len(found["hidden"]) == 95


def test_one_stray_page_folds_nothing(agent):
    text = "Cover for your car and home: compare policies, premiums and claims with a broker."
    stray = Observation("https://news.example/1", agent.now(), "Insurance premiums rise", text)
    agent.learner.learn([stray, *(article.observation() for article in BAKING)])
    ranking = judge_results(agent, "agents", of_one_engine(Hit(*each) for each in AGENTS))
    assert len(ranking.shown()) == len(AGENTS)


def test_the_programmer_loses_no_wanted_result(shared, agent, run_async, tmp_path):
    folder = shared / "everyday" / "programmer"
    pages, history = tmp_path / "pages.jsonl", shutil.copy(folder / "History", tmp_path)
    pages.write_bytes(gzip.decompress((folder / "pages.jsonl.gz").read_bytes()))
    run_async(imports.run(agent, [str(pages), str(history)], lambda *_: None))
    lost = []
    for each in json.loads((folder / "searches.json").read_text()):
        hits = [Hit(r["url"], r["title"], r["snippet"]) for r in each["results"]]
        ranking = judge_results(agent, each["query"], of_one_engine(hits))
        for place in (n for n, result in enumerate(each["results"]) if result["wanted"]):
            if place not in ranking.shown() or place < 3 <= ranking.order.index(place):
                lost.append(each["query"])
    assert lost == []
