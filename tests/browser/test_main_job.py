"""The whole loop in Chromium, over HTTPS: read, learn, mark, search, and start again."""

import pytest

from agent.text.extraction import extract
from tests.browser.browsing import (
    badge,
    desk_in,
    document,
    links_to,
    marks,
    misplaced,
    unzipped,
    wait,
)
from tests.support.engines import play
from tests.support.pages import AGENTS_RESULTS, ASTRONOMY, BAKING, SOFTWARE, TRAVEL, Article

DUCKDUCKGO = "https://html.duckduckgo.com/html/"
IN_SENSE = {url for sense, url, _, _ in AGENTS_RESULTS if sense == "software"}
ALL_RESULTS = [url for _, url, _, _ in AGENTS_RESULTS]


def addresses(results):
    return [result["url"] for result in results]


def glance_at(tab):
    """For three seconds by the page's clock, however long a busy machine takes over them."""
    tab.evaluate("void (performance.now = () => 3000)")
    tab.mouse.wheel(0, 500)
    tab.wait_for_timeout(2000)
    tab.close()


@pytest.fixture
def desk(tmp_path, playwright, describer):
    with desk_in(tmp_path, playwright, describer) as desk:
        desk.product.configure({"search.engines": ["duckduckgo"]})
        yield desk


def test_reading_about_software_agents_changes_marks_and_search(desk):
    product = desk.product
    play(desk.web, duckduckgo=[result[1:] for result in AGENTS_RESULTS])
    unranked = product.json("search", "agents")
    assert (addresses(unranked["results"]), unranked["personalised"]) == (ALL_RESULTS, False)

    glance_at(desk.open(TRAVEL[0].url, TRAVEL[0].html))
    read = SOFTWARE[:3]
    tabs = [desk.open(article.url, article.html) for article in read]
    desk.read(*tabs)
    assert desk.learned().keys() == {article.url for article in read}
    wait(tabs[0], lambda: badge(tabs[0]) == "learned")
    desk.close_tabs()

    def check_marks_and_search():
        mixed = [TRAVEL[1], SOFTWARE[3], BAKING[0], ASTRONOMY[0], TRAVEL[2]]
        front = desk.open("https://news.example/", document(links_to(mixed)))
        assert wait(front, lambda: marks(front)).keys() == {SOFTWARE[3].url}
        assert not misplaced(front)
        front.close()

        found = product.json("search", "agents")
        assert set(addresses(found["results"])) == IN_SENSE
        assert set(addresses(found["hidden"])) == set(ALL_RESULTS) - IN_SENSE
        assert all(result["topic"] for result in found["results"])
        everything = product.json("search", "agents", "--threshold", "0")
        assert set(addresses(everything["results"][:3])) == IN_SENSE
        assert (len(everything["results"]), everything["hidden"]) == (len(ALL_RESULTS), [])

    check_marks_and_search()
    product.stop()
    product.start()
    check_marks_and_search()

    window = desk.browser.pages[0]
    window.goto(product.sign_in_url)
    window.goto(product.ui("/search?q=agents"))
    for url in ALL_RESULTS:
        link = window.locator(f'a[href="{url}"]').first
        link.wait_for(state="attached")
        assert link.is_visible() == (url in IN_SENSE)


def test_the_same_loop_on_real_articles_and_real_result_pages(desk, shared):
    def real(prefix):
        (path,) = (shared / "pages" / "articles").glob(f"{prefix}*")
        url, markup = f"https://paper-{prefix}.example/story", unzipped(path)
        desk.web[url] = markup
        return url, Article(f"paper-{prefix}.example", extract(markup, url).document.title, "")

    glance_at(desk.open(real("08f793")[0]))  # American football.
    macbook_stories = [real(prefix)[0] for prefix in ("232a43", "5fa567", "ad8266")]
    desk.read(*(desk.open(url) for url in macbook_stories))
    assert desk.learned().keys() == set(macbook_stories)
    desk.close_tabs()

    review = real("65bf30")[1]
    others = [real(prefix)[1] for prefix in ("ecb46e", "16c30a", "4219d0", "686bb1", "c7e39a")]
    front = desk.open("https://news.example/", document(links_to([*others, review])))
    assert wait(front, lambda: marks(front)).keys() == {review.url}

    captures = shared / "engines" / "captures" / "duckduckgo-html"
    desk.web[DUCKDUCKGO] = (captures / "2026-04-results-with-ad.html").read_bytes()
    keyboards = desk.product.json("search", "best mechanical keyboard 2026", "--threshold", "0")
    desk.web[DUCKDUCKGO] = (captures / "2026-07-results-wrapped.html").read_bytes()
    sleep = desk.product.json("search", "does caffeine affect sleep")
    assert (keyboards["personalised"], len(keyboards["results"])) == (True, 10)
    assert (sleep["personalised"], len(sleep["results"])) == (False, 9)
    assert addresses(sleep["results"])[0].startswith("https://www.sleepfoundation.org/")
