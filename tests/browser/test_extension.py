"""What only the extension does. It runs here behind the proxy, which must then keep out of it."""

import io
import json
import time
import zipfile
from functools import partial

import pytest
from playwright.sync_api import expect

from agent.features.extension import package
from tests.browser.browsing import badge, document, product_in, wait
from tests.browser.ways_in import Way, way_in
from tests.support import signed_in
from tests.support.chromium import with_extension
from tests.support.nginx import HOST, nginx, server_block
from tests.support.pages import ASTRONOMY, BAKING, SOFTWARE
from tests.support.product import PATIENCE, free_port
from tests.support.web import Reply

expect.set_options(timeout=PATIENCE * 1000)

# No browser lets a test open its menus or type in its address bar, so their events are raised.
SAVE = """async ([url, selectionText]) => chrome.contextMenus.onClicked.dispatch(
  {selectionText, frameId: 0}, (await chrome.tabs.query({url}))[0])"""
BOOKMARK = """async url => {
  const folder = await chrome.bookmarks.create({title: "Bread"});
  await chrome.bookmarks.create({parentId: folder.id, url, title: "A loaf"});
}"""


@pytest.fixture(scope="module")
def running(tmp_path_factory, playwright, describer):
    folder = tmp_path_factory.mktemp("extension")
    with (
        product_in(folder, describer) as shared,
        way_in("both-chromium", folder, playwright, *shared) as way,
    ):
        way.browser.pages[0].goto(way.product.sign_in_url)
        yield way


@pytest.fixture
def way(running):
    yield running
    running.close_tabs()


@pytest.fixture(scope="module")
def glanced(running):
    """Pages that have been in view for long enough to be judged, by name."""
    payslip = Reply(signed_in.page("March", signed_in.LONG_NOTE))
    pages = {"loaf": BAKING[0].html, "stars": ASTRONOMY[0].html, "plans": SOFTWARE[0].html}
    tabs = {k: running.open(running.url(k), it) for k, it in (pages | {"kb": payslip}).items()}
    wanted = ["seen", "seen", "seen", "ignored"]
    wait(tabs["kb"], lambda: list(map(running.state, tabs.values())) == wanted)
    return tabs


def popup_for(way, tab):
    """The popup's page, in a tab behind the one that it is about."""
    popup = way.browser.new_page()
    tab.bring_to_front()
    popup.goto(way.extension.url.replace("background/main.js", "popup/popup.html"))
    return popup


def test_with_the_proxy_too_a_page_has_one_frame_and_one_visit(running, glanced):
    assert [frame.url.rpartition("/")[2] for frame in glanced["loaf"].frames[1:]] == ["marks.html"]
    assert len(running.product.json("show", glanced["loaf"].url)["visits"]) == 1


def test_a_site_cannot_probe_for_the_extensions_id(running, glanced):
    address = running.extension.url.replace("background/main.js", "frames/marks.html")
    probe = "url => fetch(url).then(() => 'found', () => 'refused')"
    assert glanced["loaf"].evaluate(probe, address) == "refused"


def test_a_bookmark_is_learned_at_once_with_its_text_unless_it_is_private(running, glanced):
    for url in ("https://synced.example/", glanced["kb"].url, glanced["loaf"].url):
        running.extension.evaluate(BOOKMARK, url)
    wait(glanced["loaf"], lambda: running.state(glanced["loaf"]) == "learned")
    assert running.learned()[glanced["loaf"].url].startswith("# Keeping a sourdough")
    (sent,) = (json.loads(a.body) for a in running.relay.asked if a.url.endswith("/bookmark"))
    assert sent["folder"] == ["Bread"]


def test_passages_are_added_to_the_note_unless_the_page_is_private(running, glanced):
    tab, private = glanced["stars"], glanced["kb"]
    running.extension.evaluate(SAVE, [private.url, signed_in.NOTE])
    for passage in ("rings of Saturn", "dark <b>skies"):
        running.extension.evaluate(SAVE, [tab.url, passage])
        query = "SELECT 1 FROM experiences WHERE instr(note, ?)"
        wait(tab, partial(running.product.sql, query, passage))
    assert running.product.json("show", tab.url)["note"] == "“rings of Saturn”\n\n“dark <b>skies”"
    assert "signed-in page" in running.toolbar(private)[1]
    assert signed_in.SECRET not in running.relay.sent


def test_the_popup_rates_pauses_and_leads_to_the_pages_window(way, glanced):
    popup = popup_for(way, glanced["plans"])
    expect(popup.locator("#explanation")).to_contain_text("Kept only as seen")
    popup.get_by_role("button", name="More like this").click()
    expect(popup.locator("#notice")).to_have_text("You will see more like this.")
    assert glanced["plans"].url in way.learned()
    popup.get_by_role("button", name="Pause learning").click()
    expect(popup.locator("#explanation")).to_contain_text("paused until you resume")
    later = way.open(way.url("later"), BAKING[1].html)
    wait(later, lambda: way.state(later) == "paused")
    assert later.url not in way.relay.sent
    with way.browser.expect_page() as opened:
        popup.get_by_text("Why these links").click()
    opened.value.get_by_role("button", name="Resume").click()
    opened.value.get_by_role("heading", name=SOFTWARE[0].title).wait_for()
    wait(popup, lambda: not way.product.home.paused)


def test_nothing_of_a_site_is_sent_once_it_is_excluded(way):
    way.product.configure({"privacy.never": ["diary.example"]})
    tab = way.open("https://my.diary.example/", BAKING[1].html)
    wait(tab, lambda: way.toolbar(tab)[1].endswith("Not learned: excluded site."))
    route = way.open(way.url("shop"), document("<a href=/next>A sturdy telescope mount</a>"))
    wait(route, lambda: "sturdy" in way.relay.sent)
    route.evaluate("history.pushState(null, '', '/checkout')")
    way.read(route, until=lambda: way.toolbar(route)[1].endswith("checkout address."))
    assert "diary" not in way.relay.sent
    assert "/checkout" not in way.relay.sent


def test_the_keyword_searches_the_reading(way, glanced):
    with way.browser.expect_page() as opened:
        way.extension.evaluate(
            "chrome.omnibox.onInputEntered.dispatch('sourdough & yeast', 'newForegroundTab')"
        )
    expect(opened.value).to_have_url(way.product.ui("/reading?q=sourdough+%26+yeast"))
    expect(opened.value.locator(".match")).to_contain_text("wild yeast")


def test_the_set_up_page_tests_the_extension_and_a_removed_key_hands_over_to_the_proxy(way):
    tab = way.open(way.product.ui("/setup"))
    expect(tab.locator("#extension")).to_have_text("Working")
    (device,) = way.product.json("devices")["devices"]
    way.product.run("devices", "remove", device["name"])
    tab.reload()
    expect(tab.locator("#extension")).to_have_text("Not paired")
    way.web["https://slow.example/"] = BAKING[1].html + "<img src=/late>"
    way.web["https://slow.example/late"] = lambda _: time.sleep(1) or ""
    tab.goto("https://slow.example/")
    assert badge(tab) == "watching"


def test_an_archive_from_a_store_is_paired_by_a_link_to_the_public_address(
    tmp_path, playwright, product, web
):
    port, target = free_port(), free_port()
    product.configure({"devices.address": f"https://{HOST}:{port}", "devices.port": target})
    with zipfile.ZipFile(io.BytesIO(package.archive(package.contents("chromium")))) as archive:
        archive.extractall(folder := tmp_path / "unpacked")
    with (
        nginx(tmp_path, [server_block(web.authority.chain(HOST), port, target)], port),
        with_extension(playwright, web.url, [web.ca_file], folder) as browser,
    ):
        link = product.start().json("devices", "add", "laptop", "--role", "observe")["link"]
        popup = wait(browser.pages[0], lambda: browser.pages[1:])[0]
        for typed, outcome in [
            ("agent.example", "no pairing link"),
            (f"{link}x", "used up"),
            (f" <{link}>", "Paired"),
        ]:
            popup.get_by_label("Pairing link").fill(typed)
            popup.get_by_role("button", name="Pair").click()
            expect(popup.locator("#notice")).to_contain_text(outcome)
        way = Way(web, product, browser, "remote", browser.service_workers[0])
        tab = way.open(way.url("loaf"), BAKING[0].html)
        wait(tab, way.seen)
        expect(popup_for(way, tab).locator("#reading")).to_have_attribute(
            "href", f"https://{HOST}:{port}/reading"
        )
