"""Pages that are only seen in Chromium, through the real proxy."""

import time

import pytest

from tests.agent.features.data.test_forget import SECRETS, traces
from tests.browser.browsing import badge, desk_in, frame, wait
from tests.support.pages import BAKING, SOFTWARE, TRAVEL
from tests.support.web import Reply

SECRET = SECRETS[0]


@pytest.fixture(scope="module")
def running(tmp_path_factory, playwright, describer):
    with desk_in(tmp_path_factory.mktemp("seen"), playwright, describer) as desk:
        yield desk


@pytest.fixture
def desk(running):
    yield running
    running.close_tabs()


def see(desk, article):
    """Open a page and touch nothing, until it is kept."""
    tab = desk.open(article.url, article.html)
    wait(tab, lambda: article.url in desk.seen())
    return tab


def test_a_page_that_is_only_looked_at_is_found_and_reading_on_learns_it(desk):
    page, product = BAKING[0], desk.product
    tab = see(desk, page)
    wait(tab, lambda: badge(tab) == "seen")
    assert "only as seen" in frame(tab, "badge").get_attribute("a", "title")
    assert product.json("history", "wild yeast")["results"][0]["url"] == page.url
    assert (product.json("profile")["experiences"], product.sql("SELECT * FROM cases")) == (0, [])
    desk.read(tab)
    wait(tab, lambda: badge(tab) == "learned")
    assert page.url not in desk.seen()


def test_private_pages_and_background_tabs_are_not_seen(desk):
    hidden = "<script>Object.defineProperty(document, 'hidden', {value: true})</script>"
    late = """<script>setTimeout(() => document.body.insertAdjacentHTML(
        'beforeend', '<input autocomplete=cc-number>'), 1000)</script>"""
    signed_in = {"Cache-Control": "private", "Set-Cookie": "session=1; Secure"}
    pages = {
        "https://background.example/a": SECRET.html + hidden,
        "https://unlisted.example/a": SECRET.html + "<meta name=robots content=noindex>",
        "https://door.example/a": SECRET.html + "<input type=password>",
        "https://till.example/a": SECRET.html + late,
        "https://shop.example/checkout": SECRET.html,
        "https://shop.example/find?q=rash": SECRET.html,
        "https://portal.example/a": Reply(SECRET.html, headers=signed_in),
    }
    desk.web["https://portal.example/"] = Reply(SOFTWARE[2].html, headers=signed_in)
    desk.open("https://portal.example/").close()
    for url, reply in pages.items():
        desk.web[url] = reply
        desk.browser.new_page().goto(url)
    see(desk, SOFTWARE[0])
    see(desk, SOFTWARE[1])
    assert (desk.seen() & pages.keys(), traces(desk.product)) == (set(), [])


def test_nothing_is_seen_during_a_pause(desk):
    tab = desk.open(SECRET.url, SECRET.html)
    desk.product.home.pause()
    time.sleep(5)
    assert badge(tab) == "paused"
    tab.close()
    desk.product.run("resume")
    see(desk, TRAVEL[0])
    assert traces(desk.product) == []


def test_a_forgotten_page_does_not_come_back_from_its_open_tab(desk):
    tab = see(desk, SECRET)
    assert desk.product.json("forget", "--url", SECRET.url)["pages"] == 1
    later = desk.open(TRAVEL[1].url, TRAVEL[1].html)
    desk.read(tab, later, until=lambda: later.url in desk.learned())
    assert (badge(tab), traces(desk.product)) == ("ignored", [])


def test_the_first_start_says_so_and_the_settings_page_switches_it_off(desk):
    product = desk.product
    assert "privacy.keep_seen false" in product.log.read_text()
    see(desk, BAKING[1]).close()
    (tab := desk.browser.new_page()).goto(product.sign_in_url)
    tab.goto(product.ui("/settings"))
    tab.get_by_label("Keep pages that I only saw").uncheck()
    tab.get_by_role("button", name="Save: Privacy").click()
    wait(tab, lambda: not desk.seen())
    product.configure({"privacy.keep_seen": True})
    product.stop()
    assert "keep_seen" not in product.start().log.read_text()
