"""The ranking on search engines' own result pages."""

import csv

import pytest

from agent.features.browsing.result_pages import FILE
from tests.browser.browsing import bing_list, desk_in, document, frame, wait
from tests.support.pages import BAKING, SOFTWARE, TRAVEL

RESULTS = [TRAVEL[0], BAKING[0], SOFTWARE[0], TRAVEL[1], SOFTWARE[1]]
BING = "https://www.bing.com/search?q=agents"
ADDRESSES = {
    "bing": "https://www.bing.com/search",
    "brave": "https://search.brave.com/search",
    "duckduckgo-html": "https://html.duckduckgo.com/html/",
    "duckduckgo-lite": "https://lite.duckduckgo.com/lite/",
    "duckduckgo-web": "https://duckduckgo.com/",
    "ecosia": "https://www.ecosia.org/search",
    "google": "https://www.google.com/search",
    "mojeek": "https://www.mojeek.com/search",
    "startpage": "https://www.startpage.com/sp/search",
    "yahoo": "https://search.yahoo.com/search",
}


@pytest.fixture(scope="module")
def running(tmp_path_factory, playwright, describer):
    with desk_in(tmp_path_factory.mktemp("engines"), playwright, describer, read=SOFTWARE) as desk:
        yield desk


@pytest.fixture
def desk(running):
    yield running
    running.close_tabs()
    running.product.configure({"search.threshold": 0.5})


def links(tab, selector="article a"):
    """The addresses in the frame, once there are any."""
    addresses = "all => all.map(it => it.getAttribute('href'))"
    return wait(tab, lambda: frame(tab, "results").locator(selector).evaluate_all(addresses))


def test_the_engine_cannot_tell_how_many_were_folded(desk):
    seen = []
    for threshold in (0, 0.5):
        desk.product.configure({"search.threshold": threshold})
        tab = desk.open(BING, document(bing_list(RESULTS)))
        shown = len(links(tab, "article a:visible"))
        outside = tab.evaluate("[document.body.outerHTML, document.body.scrollHeight]")
        wheel = frame(tab, "results").evaluate("document.querySelector('main').scrollHeight")
        seen.append((shown, outside, wheel))
    assert (seen[0][0], seen[1][0]) == (5, 2)
    assert seen[0][1:] == seen[1][1:]


def test_an_unknown_layout_is_left_alone_until_the_user_describes_it(desk):
    changed = document(bing_list(RESULTS).replace("b_algo", "b_new"))
    unknown = desk.open(BING, changed)
    overrides = desk.product.home.path / FILE
    overrides.write_text('[bing]\nresult = "li.b_new"')
    assert len(links(desk.open(BING, changed))) == len(RESULTS)
    overrides.unlink()
    assert unknown.locator("body personal-searcher").count() == 0


@pytest.mark.parametrize("engine", ADDRESSES)
def test_each_captured_result_page_gets_its_ranking(desk, shared, engine):
    captures = shared / "engines" / "captures"
    with (captures / "MANIFEST.tsv").open() as manifest:
        rows = list(csv.DictReader(manifest, delimiter="\t"))
    rows = [
        row for row in rows if row["file"].startswith(f"{engine}/") and row["kind"] == "results"
    ]
    assert rows
    for row in rows:
        tab = desk.open(f"{ADDRESSES[engine]}?q=test", (captures / row["file"]).read_bytes())
        found = links(tab)
        assert len(found) == int(row["organic_results"]), row["file"]
        assert any(row["first_organic_url"] in url for url in found), row["file"]
        assert frame(tab, "results").frame_element().is_visible(), row["file"]
