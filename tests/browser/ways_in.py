"""The proxy and the extension, in Chromium and in Firefox, behind one interface."""

import json
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

import httpx

from agent.features.extension import package
from tests.browser.browsing import Desk, badge, wait
from tests.browser.firefox import firefox
from tests.support.chromium import chromium, with_extension
from tests.support.product import PATIENCE
from tests.support.web import Reply, Web

WAYS = [f"{way}-{browser}" for browser in ("chromium", "firefox") for way in ("proxy", "extension")]
STATES = {"": "watching", "•": "seen", "✓": "learned", "–": "ignored", "II": "paused"}

# A changing selection is the one sign of reading that needs neither the pointer nor the focus.
KEEP_READING = """void (window.reading ??= setInterval(() => getSelection().isCollapsed
    ? getSelection().selectAllChildren(document.body) : getSelection().empty(), 400))"""
HAS_STARTED = """chrome.contextMenus.update("passage", {}).then(() => true, () => false)"""
TOOLBAR = """async url => {
  const tabId = (await chrome.tabs.query({})).findLast(tab => tab.url === url).id;
  return [await chrome.action.getBadgeText({tabId}), await chrome.action.getTitle({tabId})];
}"""


class Relay(Web):
    """Stands between the extension and the service, to show all that the extension sends."""

    def __init__(self, folder, product):
        (folder := folder / "relay").mkdir()
        super().__init__(folder)
        self.is_away = False
        self._service = httpx.Client(
            base_url=f"http://127.0.0.1:{product.settings.ui.port}",
            trust_env=False,
            timeout=PATIENCE,
        )

    def answer(self, asked):
        if self.is_away:
            return Reply("Bad gateway", status=502)
        self.asked.append(asked)
        headers = {k: v for k, v in asked.headers.items() if k.lower() != "host"}
        answer = self._service.request(asked.method, asked.url, content=asked.body, headers=headers)
        cors = {k: v for k, v in answer.headers.items() if k.startswith("access-control-")}
        return Reply(answer.content, "application/json", answer.status_code, cors)

    @property
    def sent(self):
        return b"\n".join(asked.body for asked in self.asked).decode()


@dataclass
class Way(Desk):
    name: str
    extension: object = None  # Evaluates scripts with the extension's privileges.
    relay: Relay | None = None
    _tab: object = None

    def url(self, site, path="/"):
        """An address of this way's own, since all ways teach one profile."""
        return f"https://{site}-{self.name}.example{path}"

    def open(self, url, markup=None):
        if markup is not None:
            self.web[url] = markup
        tab = self.browser.new_page()
        tab.goto(url, wait_until="domcontentloaded")
        return tab

    def show(self, url, markup):
        """As `open`, but in one tab for all, since a new window takes Firefox a second."""
        self.web[url] = markup
        self._tab = self._tab or self.browser.new_page()
        self._tab.goto(url)
        return self._tab

    def close_tabs(self):
        for tab in self.browser.pages[1:]:
            if tab is not self._tab:
                tab.close()

    def toolbar(self, tab):
        """The badge's text and the button's title."""
        return self.extension.evaluate(TOOLBAR, tab.url)

    def state(self, tab):
        return STATES.get(self.toolbar(tab)[0]) if self.extension else badge(tab)

    def read(self, *tabs, until=None):
        for tab in tabs:
            tab.evaluate(KEEP_READING)
        urls = {tab.url for tab in tabs}
        wait(tabs[0], until or (lambda: urls <= self.learned().keys()), pause=250)


@contextmanager
def way_in(name, folder, playwright, web, product):
    """One of `WAYS`, or "both-chromium" for the extension behind the proxy."""
    kind, _, browser_name = name.partition("-")
    proxy_url = web.url if kind == "extension" else product.proxy_url
    trusted = [web.ca_file] if kind == "extension" else [web.ca_file, product.home.ca_cert]
    with ExitStack() as stack:
        relay = extension = None
        if kind != "proxy":
            relay = stack.enter_context(closing(Relay(folder, product)))
            product.run("extension", folder := folder / "extension", "--browser", browser_name)
            pairing = json.loads((folder / package.PAIRING).read_text()) | {"address": relay.url}
            (folder / package.PAIRING).write_text(json.dumps(pairing))
        if browser_name == "firefox":
            browser = stack.enter_context(firefox(proxy_url, trusted))
            if relay:
                files = package.contents("firefox") | {
                    package.PAIRING: json.dumps(pairing).encode()
                }
                (folder / package.XPI).write_bytes(package.archive(files))
                address, extension = browser.install(folder / package.XPI), browser.pages[0]
                extension.goto(f"{address}popup/popup.html")
        elif relay:
            browser = stack.enter_context(with_extension(playwright, proxy_url, trusted, folder))
            (extension,) = wait(browser.pages[0], lambda: browser.service_workers)
        else:
            browser = stack.enter_context(chromium(playwright, proxy_url, trusted))
        if extension:  # Until it listens, it sees no headers and takes every page for signed in.
            wait(browser.pages[0], lambda: extension.evaluate(HAS_STARTED))
        yield Way(web, product, browser, name, extension, relay)
