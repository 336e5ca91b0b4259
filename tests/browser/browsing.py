"""What the browser tests share: a running product with a browser, and a user's hands and eyes."""

import gzip
import html
import time
from contextlib import contextmanager
from dataclasses import dataclass

from playwright.sync_api import BrowserContext, Error

from agent.core.agent import Agent
from profile_store import texts
from tests.browser import firefox
from tests.support.chromium import browser_for
from tests.support.pages import BAKING, TRAVEL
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
def product_in(folder, describer, read=()):
    """The played web, and the running product with these articles in its profile."""
    web = Web(folder)
    agent = Agent(make_home(folder / "home", web), describer=describer)
    agent.learner.learn([article.observation() for article in read])
    agent.store.close()
    with Product(agent.home).start() as product:
        yield web, product
    web.close()


@contextmanager
def desk_in(folder, playwright, describer, read=(), **options):
    """The same, and Chromium behind the product's proxy."""
    with (
        product_in(folder, describer, read) as (web, product),
        browser_for(playwright, product, web, **options) as browser,
    ):
        yield Desk(web, product, browser)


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
    endings = f"/frame?{role}", f"/frames/{role}.html"  # The proxy's, and the extension's.
    return wait(tab, lambda: next((f for f in tab.frames if f.url.endswith(endings)), None))


def in_frame(tab, role, script, argument=None):
    if isinstance(tab, firefox.Tab):
        return tab.evaluate_in_frame(role, script, argument)
    return frame(tab, role).evaluate(script, argument)


def on_frame(tab, role, script):
    """Call a function with the `iframe` element, which the page's own scripts may not reach."""
    if isinstance(tab, firefox.Tab):
        return tab.evaluate_on_frame(role, script)
    return frame(tab, role).frame_element().evaluate(script)


def click_in_frame(tab, role, selector):
    if isinstance(tab, firefox.Tab):
        return tab.click_in_frame(role, selector)
    return frame(tab, role).click(selector)


def badge(tab):
    """The badge's state, once the service has given it one."""
    return wait(tab, lambda: in_frame(tab, "badge", "document.querySelector('a').className"))


def marks(tab, selector="mark"):
    """The boxes of the marks on screen, in the tab's own pixels, by the link that they mark."""
    corner = on_frame(
        tab, "marks", "it => [it.getBoundingClientRect().toJSON(), it.currentCSSZoom]"
    )
    (place, zoom), found = corner, {}
    for url, box in in_frame(
        tab,
        "marks",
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


def settles_on(tab, wanted):
    wait(tab, lambda: marks(tab).keys() == wanted and not misplaced(tab))


def links_to(articles):
    items = (f'<li><a href="{a.url}">{html.escape(a.title)}</a></li>' for a in articles)
    return f"<ul>{''.join(items)}</ul>"


def bing_list(articles):
    items = (
        f'<li class=b_algo><h2><a href="{a.url}">{html.escape(a.title)}</a></h2>'
        f"<div class=b_caption><p>{html.escape(a.text[:160])}</p></div></li>"
        for a in articles
    )
    return (
        f"<ol id=b_results><li class=b_ad><h2><a href=/aclk>Ad</a></h2></li>{''.join(items)}</ol>"
    )


def document(body, head=""):
    return f'<!doctype html><html lang="en"><head>{head}</head><body>{body}</body></html>'


def unzipped(path):
    return gzip.decompress(path.read_bytes())


SECRET = "hunter2-zebra"
# A single-page app whose form holds a secret.
APP = document(
    f"""<main onclick="" style=""></main>
    <form><input><textarea></textarea><div contenteditable></div></form>
    <script>
      const stories = {{1: {BAKING[0].text!r}, 2: {TRAVEL[0].text!r}}};
      function show(id) {{
        history.pushState(null, '', '/v?id=' + id);
        document.querySelector('main').innerHTML = '<p>' + stories[id];
      }}
      show(1);
      document.querySelector('input').setAttribute('value', '{SECRET}');
      for (const it of document.querySelectorAll('textarea, div')) it.textContent = '{SECRET}';
    </script>""",
    "<link rel=canonical href=/>",
)
