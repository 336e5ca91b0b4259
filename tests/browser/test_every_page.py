"""Every page of the UI, with nothing learned and with awkward content.

The pages are found from the application's routes, so a new one is checked without being listed.
"""

import json
import shutil
from dataclasses import replace
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

import pytest
from starlette.routing import Route

from agent.web.app import create_app
from tests.browser import accessibility
from tests.browser.browsing import desk_in
from tests.support.application import app_of
from tests.support.engines import AGENTS, play
from tests.support.feeds import publish_feeds, rss
from tests.support.pages import ALL, BAKING, SOFTWARE

pytestmark = pytest.mark.skipif(not shutil.which("npm"), reason="needs npm for axe-core")

LONG = "unbreakable" * 5
NOT_PAGES = (
    *("/api/*", "/bridge/*", "/export", "/newspaper.atom", "/opensearch.xml", "/proxy.pac"),
    *("/setup/certificate", "/setup/history", "/sites/export"),
)
NEED_A_QUERY = ("/page", "/reading/page", "/search/sites")
OTHER_STATES = (
    *("/search?q=agents", "/search?q=agents&in=read", "/search?q=agemts&time=day"),
    *("/search/sites?word=amazon&rule=block", "/data?everything=yes"),
    f"/page?url={SOFTWARE[0].url}",
)
CARD = {
    "format": "personal-searcher-card",
    "version": 1,
    "name": LONG,
    "topics": [{"id": 1, "parent": None, "label": "Agents", "terms": ["software", "agents"]}],
    "recommendations": [{"url": BAKING[0].url, "title": LONG}],
}


class Inspector:
    def __init__(self, desk):
        self.faults, self.visited, self._checked = [], set(), set()
        self._product = desk.product
        self.tab = tab = desk.browser.new_page()
        tab.on("console", lambda said: said.type == "error" and self._note(said.text))
        tab.on("pageerror", lambda error: self._note(error.message))
        tab.goto(desk.product.sign_in_url)

    def _note(self, fault):
        self.faults.append(f"{self.tab.url}: {fault}")

    def open(self, path):
        self.tab.goto(self._product.ui(path))
        if path == "/setup":
            self.tab.get_by_text("This browser is set up").wait_for()
        return self.tab

    def press(self, button):
        with self.tab.expect_navigation():
            self.tab.get_by_role("button", name=button, exact=True).click()

    def check(self, *paths):
        for path in paths:
            self.open(path)
            self.check_this_page()

    def check_this_page(self):
        tab = self.tab
        self.visited.add(urlsplit(tab.url).path)
        tab.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
        if (markup := tab.content()) in self._checked:
            return
        self._checked.add(markup)
        if tab.evaluate("document.documentElement.scrollWidth > innerWidth"):
            self._note("is wider than the screen")
        if tab.locator("a[href*='interests.invalid/']").count():
            self._note("links to a typed interest as to a page")
        for violation in accessibility.violations(tab):
            self._note(violation)


def page_routes(agent):
    return [
        route
        for route in create_app(app_of(agent)).routes
        if isinstance(route, Route) and "GET" in route.methods
        if not any(fnmatchcase(route.path, pattern) for pattern in NOT_PAGES)
    ]


def check_answers_to_forms(inspector):
    """These pages have no address of their own."""
    inspector.open("/settings").get_by_label("Region").fill(LONG)
    inspector.press("Save: Search")
    inspector.check_this_page()
    inspector.open("/devices").get_by_label("Name", exact=True).fill(LONG)
    inspector.press("Make a pairing link")
    inspector.check_this_page()
    inspector.open("/profile/explain").get_by_role("textbox").fill(SOFTWARE[0].text)
    inspector.press("Score it")
    inspector.check_this_page()
    card = {"name": "card", "mimeType": "application/json", "buffer": json.dumps(CARD).encode()}
    inspector.open("/import").get_by_label("Files to import").set_input_files(card)
    inspector.press("Import")
    inspector.check_this_page()


def test_every_page_is_accessible_fits_a_phone_and_logs_no_error(
    tmp_path_factory, playwright, describer, agent
):
    routes = page_routes(agent)
    plain = [r.path for r in routes if not r.param_convertors and r.path not in NEED_A_QUERY]
    folder = tmp_path_factory.mktemp("pages")
    with desk_in(folder, playwright, describer, viewport=accessibility.PHONE) as desk:
        product, web, inspector = desk.product, desk.web, Inspector(desk)
        play(web, duckduckgo=[*AGENTS, (f"https://{LONG}.example/{LONG}", LONG, f"agents {LONG}")])
        inspector.check(*plain, *OTHER_STATES)

        awkward = replace(SOFTWARE[0], site=f"{LONG}.example", title=f"Software agents {LONG}")
        product.read([article.line() for article in [*ALL, awkward]])
        product.run("import", "--interests", "software agents")
        topic = product.json("profile")["topics"][0]["id"]
        product.run("topic", "rename", topic, LONG)
        web[f"https://{LONG}.example/feed"] = rss([replace(BAKING[0], title=LONG)], LONG)
        for url in [*publish_feeds(web), f"https://{LONG}.example/feed"]:
            product.run("feeds", "add", url)
        product.run("feeds", "follow", topic)
        product.run("sites", "block", f"{LONG}.test")
        product.run("tunnels", "add", f"{LONG}.test")
        inspector.check(*plain, *OTHER_STATES, f"/profile/{topic}", f"/sources/queries/{topic}")
        inspector.check(*(f"{path}?url={awkward.url}" for path in ("/page", "/reading/page")))
        check_answers_to_forms(inspector)

    missed = [r.path for r in routes if not any(map(r.path_regex.match, inspector.visited))]
    assert not missed, "Visit these pages, or list them in NOT_PAGES"
    assert not inspector.faults, "\n".join(inspector.faults)
