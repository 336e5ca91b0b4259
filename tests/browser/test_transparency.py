"""Pages load the same in Chromium with the running product and without it."""

import base64
import gzip
import hashlib
import re
import zlib
from contextlib import suppress

import brotli
import pytest
import zstandard

from agent.base.tunnels import Tunnels
from agent.page_scripts import HOST
from tests.conftest import SHARED
from tests.support.chromium import chromium
from tests.support.product import Product, eventually, make_home
from tests.support.web import Authority, Reply, Web

POLICY = "Content-Security-Policy"
REAL_PAGES = sorted(file.relative_to(SHARED).as_posix() for file in SHARED.glob("pages/*/*.html*"))
# Captured pages ask hundreds of hosts for things that the played web does not have.
ONLY_PLAYED_HOSTS = [
    {"urlPattern": f"*://{host}/*", "block": host == "*"} for host in ("*.example", HOST, "*")
]
STAY_ON_PLAYED_HOSTS = """navigation.onnavigate = (event) =>
  event.destination.url.includes(".example/") || event.preventDefault()"""
# Afresh for each script, since ours draws a number too.
SAME_CHANCES = """{
  let seed = 1, script = null;
  Math.random = () => {
    if (script !== document.currentScript) [seed, script] = [1, document.currentScript];
    return (seed = seed * 48271 % 65537) / 65537;
  };
}"""
# Some pages print the time of day, which is not the same in two tabs.
APPEARANCE = """() => ({
  text: document.body?.innerText.replace(/[0-9]+(:[0-9]{2})+/g, "time"), title: document.title,
  charset: document.characterSet, mode: document.compatMode,
})"""


class Tab:
    def __init__(self, browser):
        self.page = browser.new_page()
        devtools = browser.new_cdp_session(self.page)
        devtools.send("Network.enable")
        devtools.send("Network.setBlockedURLs", {"urlPatterns": ONLY_PLAYED_HOSTS})
        self.page.add_init_script(STAY_ON_PLAYED_HOSTS)
        self.page.add_init_script(SAME_CHANCES)
        self.errors = set()
        self.page.on("console", self._note)
        self.page.on("pageerror", lambda error: self.errors.add(error.message))

    def _note(self, message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            # The complaint about a blocked script quotes the policy, which we have amended.
            self.errors.add(re.sub(r"(?s)(Content Security Policy).*", r"\1", message.text))

    def has_our_frame(self):
        return self.page.locator("personal-searcher[data-role=badge]:not([hidden])").count() > 0


class Pair:
    """One tab that uses the product, and one that goes straight to the played web."""

    def __init__(self, web, firm, product, ours, theirs):
        self.web, self.firm, self.product = web, firm, product
        self.ours, self.theirs = Tab(ours), Tab(theirs)

    def load(self, url, reply=None, *, marked=True):
        """Check that both show the same, and return that."""
        if reply:
            self.web[url] = reply
        for tab in (self.ours, self.theirs):
            tab.errors.clear()
            tab.page.goto(url, wait_until="commit")
        for tab in (self.ours, self.theirs):
            tab.page.wait_for_load_state()
        if marked:
            eventually(self.ours.has_our_frame)
        with suppress(AssertionError):  # A page's timers may be further on in one tab.
            eventually(lambda: not any(self._differences()), seconds=20)
            return self.ours.page.evaluate(APPEARANCE)
        pytest.fail(f"Changed, and newly wrong: {self._differences()}")

    def _differences(self):
        ours, theirs = (tab.page.evaluate(APPEARANCE) for tab in (self.ours, self.theirs))
        return ours.items() ^ theirs.items(), self.ours.errors - self.theirs.errors


@pytest.fixture(scope="module")
def pair(playwright, describer, tmp_path_factory):
    web = Web(tmp_path_factory.mktemp("web"))
    firm = Authority(tmp_path_factory.mktemp("firm"))  # Known to the browser, not to the proxy.
    trusted = [web.ca_file, firm.ca_file]
    home = make_home(tmp_path_factory.mktemp("product") / "home", web)
    with (
        Product(home).start() as product,
        chromium(playwright, product.proxy_url, [home.ca_cert, *trusted]) as ours,
        chromium(playwright, web.url, trusted) as theirs,
    ):
        yield Pair(web, firm, product, ours, theirs)
    web.close()
    assert "Unexpected" not in product.log.read_text()


def script(name, attributes=""):
    return f"<script {attributes}>document.title += ' {name}'</script>"


HASH = base64.b64encode(hashlib.sha256(b"document.title += ' hashed'").digest()).decode()
SCRIPTED = f"""<!doctype html><html><head>%s<title>ran:</title></head>
<body onload="document.title += ' handler'"><p>Hello</p>
{script("inline")}{script("nonced", "nonce=abc")}{script("hashed")}
<script src=/own.js></script><script src=https://other.example/other.js></script>
<iframe src=https://other.example/frame></iframe><script nonce=abc>eval("document.title += ' eval'")
</script><style>p {{ text-transform: uppercase }}</style>"""
POLICIES = [
    "default-src 'none'",
    "default-src 'self'",
    "default-src * 'unsafe-inline' 'unsafe-eval'",
    "default-src 'self' 'unsafe-inline'; child-src 'none'",
    "script-src 'unsafe-inline'",
    "script-src 'unsafe-inline' 'nonce-abc'",
    "script-src 'nonce-abc' 'strict-dynamic' 'unsafe-inline' https:; base-uri 'none'",
    "script-src 'unsafe-inline' 'strict-dynamic'",
    "script-src 'unsafe-inline' 'nonce-{{unfilled}}'",
    f"script-src 'sha256-{HASH}' 'unsafe-eval'; frame-src https://other.example",
    "script-src 'none'; script-src-attr 'unsafe-inline'",
    "script-src 'unsafe-inline'; script-src-elem 'self'; script-src-elem *",
    "script-src 'self' 'unsafe-inline', default-src 'nonce-abc' 'self'",
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "sandbox allow-scripts allow-same-origin; upgrade-insecure-requests",
]


def load_scripted(pair, name, *, head="", headers=(), marked=True):
    for url, word in [("site.example/own.js", "own"), ("other.example/other.js", "other")]:
        pair.web[f"https://{url}"] = Reply(f"document.title += ' {word}'", "text/javascript")
    url = f"https://site.example/{name}/{len(pair.web.asked)}"
    shown = pair.load(url, Reply(SCRIPTED % head, headers=list(headers)), marked=marked)
    return set(shown["title"].split()[1:])


@pytest.mark.parametrize("policy", POLICIES)
def test_under_every_policy_we_run_and_the_sites_scripts_fare_as_before(pair, policy):
    load_scripted(pair, "header", headers=[(POLICY, policy)])


@pytest.mark.parametrize("policy", ["default-src 'self'", "script-src 'unsafe-inline'"])
def test_so_too_under_a_policy_in_a_meta_tag(pair, policy):
    head = f'<meta http-equiv="{POLICY}" content="{policy}">'
    assert ("inline" in load_scripted(pair, "meta", head=head)) is ("unsafe-inline" in policy)


def test_a_report_only_policy_reports_nothing_of_ours(pair):
    headers = {f"{POLICY}-Report-Only": "default-src 'none'; report-uri /report"}
    body = "<!doctype html><link rel=icon href=data:,><img src=/theirs>"
    pair.load("https://reports.example/", Reply(body, headers=headers))
    reports = eventually(lambda: [a.body for a in pair.web.asked_of("reports.example") if a.body])
    assert all(b'"effective-directive":"img-src"' in report for report in reports)


@pytest.mark.parametrize("policy", ["sandbox", "sandbox allow-scripts"])
def test_a_sandboxed_page_is_left_alone(pair, policy):
    load_scripted(pair, "sandbox", headers=[(POLICY, policy)], marked=False)


@pytest.mark.parametrize("repeats_policy", [True, False])
def test_a_page_that_is_confirmed_from_the_cache_keeps_its_policy(pair, repeats_policy):
    statuses = []

    def answer(asked):
        headers = {"ETag": '"1"', "Cache-Control": "no-cache", POLICY: "script-src 'nonce-abc'"}
        statuses.append(304 if asked.headers["If-None-Match"] else 200)
        if statuses[-1] == 200:
            return Reply(
                f"<title>ran:</title>{script('a')}{script('b', 'nonce=abc')}", headers=headers
            )
        return Reply(status=304, headers=headers if repeats_policy else {})

    for _ in range(2):
        shown = pair.load(f"https://site.example/cached/{repeats_policy}", answer)
        assert shown["title"] == "ran: b"
    assert statuses == [200, 200, 304, 304]


@pytest.mark.parametrize(
    ("coding", "encode"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("deflate", lambda data: zlib.compress(data, wbits=-15)),
        ("br", brotli.compress),
        ("zstd", zstandard.compress),
    ],
)
def test_every_coding(pair, coding, encode):
    reply = Reply(encode("<!doctype html><p>caffè".encode()), headers={"Content-Encoding": coding})
    assert pair.load(f"https://site.example/{coding}", reply)["text"] == "caffè"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            f"<!doctype html><head><!--{'x' * 962}--><meta charset=utf-8></head>caffè".encode(),
            "caffè",
        ),
        (f"<body><p title={'x' * 900}></p><meta charset=iso-8859-5>я".encode("iso-8859-5"), "я"),
        ("<html><head><meta charset=gbk></head>天气".encode("gbk"), "天气"),
    ],
    ids=["at byte 990", "in the body", "gbk"],
)
def test_a_charset_that_only_a_meta_tag_names(pair, body, text):
    assert pair.load("https://site.example/charset", Reply(body, "text/html"))["text"] == text


def test_a_page_that_a_service_worker_passes_on(pair):
    worker = "onfetch = (event) => event.respondWith(fetch(event.request))"
    pair.web["https://app.example/worker.js"] = Reply(worker, "text/javascript")
    pair.web["https://app.example/*"] = "<!doctype html><p>Hello"
    pair.load("https://app.example/")
    for tab in (pair.ours, pair.theirs):
        tab.page.evaluate("navigator.serviceWorker.register('/worker.js')")
        tab.page.evaluate("navigator.serviceWorker.ready")
    pair.load("https://app.example/next")
    assert pair.ours.page.evaluate("Boolean(navigator.serviceWorker.controller)")


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_page_that_is_downloaded_or_fetched_is_the_servers_own(pair, scheme):
    document = "<!doctype html><head></head><a href=/file download>Save</a>"
    pair.web[f"{scheme}://files.example/*"] = document
    pair.load(f"{scheme}://files.example/")
    page = pair.ours.page
    fetch = "fetch('/part', {headers: {Accept: 'text/html'}}).then((answer) => answer.text())"
    assert page.evaluate(fetch) == document
    with page.expect_download() as download:
        page.click("a")
    assert download.value.path().read_text() == document


def test_a_site_that_only_the_browser_can_verify_loads_by_itself(pair):
    pair.web.authority._contexts["firm.example"] = pair.firm.context("firm.example")
    pair.web["https://firm.example/"] = "<h1>Welcome</h1>"
    pair.ours.page.goto("https://firm.example/")
    assert pair.ours.page.inner_text("h1") == "Welcome"
    assert Tunnels(pair.product.home).covers("firm.example")


@pytest.mark.parametrize("name", REAL_PAGES)
def test_the_real_pages(pair, shared, name):
    headers, kind = {}, "text/html"
    if name.endswith(".gz"):
        headers, kind = {"Content-Encoding": "gzip"}, "text/html; charset=utf-8"
    elif "/HTTP-" in name:
        kind = "text/html; charset=iso-8859-15"
    reply = Reply((shared / name).read_bytes(), kind, headers=headers)
    url = f"https://real.example/{REAL_PAGES.index(name)}"
    pair.load(url, reply, marked="UTF-16" not in name)
