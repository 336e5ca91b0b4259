"""What the browser tests share: a running product with a browser, and a user's hands and eyes."""

import gzip
import html
import time
from contextlib import contextmanager
from dataclasses import dataclass

from playwright.sync_api import BrowserContext, Error

from agent.core.agent import Agent
from profile_store import texts
from tests.support.chromium import browser_for
from tests.support.product import PATIENCE, Product, make_home
from tests.support.web import Web


@dataclass
class Desk:
    web: Web
    product: Product
    browser: BrowserContext

    def open(self, url, markup=None):
        """A new tab on a page, once our script has its badge up."""
        if markup is not None:
            self.web[url] = markup
        tab = self.browser.new_page()
        tab.goto(url, wait_until="domcontentloaded")
        badge(tab)
        return tab

    def learned(self):
        """The text of each learned page, by address."""
        query = "SELECT url, text FROM experiences JOIN texts ON texts.rowid = experiences.id"
        query += " WHERE NOT seen_only"
        return {url: texts.joined(text) for url, text in self.product.sql(query)}

    def seen(self):
        return {url for (url,) in self.product.sql("SELECT url FROM v_seen")}

    def read(self, *tabs, until=None):
        """Read in these tabs until each page is learned, or else until the condition holds."""
        for tab in tabs:
            tab.evaluate("getSelection().selectAllChildren(document.body)")

        def go_on():
            for tab in tabs:
                tab.mouse.wheel(0, 4000)
            return until() if until else {tab.url for tab in tabs} <= self.learned().keys()

        wait(tabs[0], go_on, pause=250)

    def close_tabs(self):
        for tab in self.browser.pages[1:]:
            tab.close()


@contextmanager
def desk_in(folder, playwright, describer, read=(), **options):
    """The product, with these articles in its profile, and Chromium behind its proxy."""
    web = Web(folder)
    agent = Agent(make_home(folder / "home", web), describer=describer)
    agent.learner.learn([article.observation() for article in read])
    agent.store.close()
    with (
        Product(agent.home).start() as product,
        browser_for(playwright, product, web, **options) as browser,
    ):
        yield Desk(web, product, browser)
    web.close()


def wait(tab, check, pause=30):
    """The first true value of `check()`. Playwright hears of frames only while it is waiting."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            if outcome := check():
                return outcome
        except Error as error:  # A frame is loading again.
            outcome = error
        assert time.monotonic() < deadline, f"Still {outcome!r} after {PATIENCE} s"
        tab.wait_for_timeout(pause)


def frame(tab, role):
    return wait(
        tab, lambda: next((f for f in tab.frames if f.url.endswith(f"/frame?{role}")), None)
    )


def badge(tab):
    """The badge's state, once the service has given it one."""
    return wait(tab, lambda: frame(tab, "badge").evaluate("document.querySelector('a').className"))


def marks(tab, selector="mark"):
    """The boxes of the marks on screen, in the tab's own pixels, by the link that they mark."""
    drawn = frame(tab, "marks")
    corner = drawn.frame_element().evaluate(
        "it => [it.getBoundingClientRect().toJSON(), it.currentCSSZoom]"
    )
    (place, zoom), found = corner, {}
    for url, box in drawn.evaluate(
        """selector => [...document.querySelectorAll(selector)].map(
            mark => [mark.dataset.url, mark.getBoundingClientRect().toJSON()])""",
        selector,
    ):
        x, y = place["x"] + box["x"] * zoom, place["y"] + box["y"] * zoom
        found.setdefault(url, []).append((x, y, box["width"] * zoom, box["height"] * zoom))
    return found


def misplaced(tab):
    """The marks whose two ends do not both lie on the link that they mark."""
    return tab.evaluate(
        """marks => Object.entries(marks).filter(([url, boxes]) => boxes.some(([x, y, w, h]) =>
            [x + 2, x + w / 2].some(at =>
                document.elementFromPoint(at, y + h * 0.7)?.closest('a')?.href !== url)))""",
        marks(tab),
    )


def links_to(articles):
    items = (f'<li><a href="{a.url}">{html.escape(a.title)}</a></li>' for a in articles)
    return f"<ul>{''.join(items)}</ul>"


def document(body, head=""):
    return f'<!doctype html><html lang="en"><head>{head}</head><body>{body}</body></html>'


def unzipped(path):
    return gzip.decompress(path.read_bytes())
