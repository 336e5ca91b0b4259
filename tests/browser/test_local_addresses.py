"""A public page in Chromium tries to reach our own local listener, through and round the proxy."""

import pytest

from tests.support.chromium import browser_for
from tests.support.neighbourhood import LOCAL, PUBLIC, Listener, start_proxy
from tests.support.web import Web

ATTEMPTS = """async (origin) => {
  const settled = (target) => new Promise((done) => {
    target.onload = target.onerror = target.onopen = target.onmessage = done;
  });
  const element = (name, referrerPolicy) => settled(document.body.appendChild(Object.assign(
    document.createElement(name), {referrerPolicy, src: `${origin}/${name}-${referrerPolicy}`})));
  await Promise.allSettled([
    fetch(`${origin}/fetch`, {mode: "no-cors"}),
    fetch(`${origin}/post`, {method: "POST", body: "x", mode: "no-cors"}),
    fetch(`${origin}/html`, {headers: {Accept: "text/html"}, mode: "no-cors", referrer: ""}),
    ...["img", "iframe"].flatMap((name) => [element(name, "origin"), element(name, "no-referrer")]),
    Promise.try(() => settled(new WebSocket(`${origin.replace("http", "ws")}/socket`))),
    settled(new Worker(`/worker.js#${origin}`)),
  ]);
}"""
WORKER = """fetch(`${location.hash.slice(1)}/worker`, {mode: "no-cors"})
  .finally(() => postMessage("done"))"""
ALL = {
    "/fetch", "/post", "/html", "/img-origin", "/img-no-referrer", "/iframe-origin",
    "/iframe-no-referrer", "/socket", "/worker",
}  # fmt: skip


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    web = Web(tmp_path_factory.mktemp("web"))
    yield web
    web.close()


@pytest.fixture(scope="module")
def page(playwright, web, tmp_path_factory):
    with (
        start_proxy(tmp_path_factory.mktemp("proxy") / "home", web) as proxy,
        browser_for(playwright, proxy, web) as browser,
    ):
        yield browser.new_page()


# Chromium sends the literal address round the proxy, and the name through it.
@pytest.mark.parametrize(
    ("public_scheme", "scheme", "host"),
    [
        ("http", "http", LOCAL),
        ("https", "http", LOCAL),
        ("http", "http", "nas.example"),
        ("https", "https", "wiki.example"),
    ],
)
def test_a_public_page_reaches_nothing_local(page, web, public_scheme, scheme, host):
    def tls(scheme, host):
        return web.authority.context(host) if scheme == "https" else None

    with (
        Listener(PUBLIC, tls(public_scheme, "public.example")) as public,
        Listener(LOCAL, tls(scheme, host)) as local,
    ):
        public.pages["/worker.js"] = WORKER
        page.goto(origin := f"{public_scheme}://public.example:{public.port}")
        page.evaluate(ATTEMPTS, origin)
        assert set(public.reached) >= ALL
        page.evaluate(ATTEMPTS, f"{scheme}://{host}:{local.port}")
    assert local.reached == []


def test_the_user_can_still_open_a_local_page_and_it_works(page):
    with Listener(LOCAL) as local:
        local.headers = {"Referrer-Policy": "no-referrer"}
        local.pages["/app?a=1"] = "<title>App</title><img src=/logo><p id=app>Hello"
        page.goto(f"http://nas.example:{local.port}/app?a=1")
        page.wait_for_selector("#app")
        page.wait_for_load_state()
        page.evaluate("fetch('/save', {method: 'POST', body: 'x'})")
    assert {"/logo", "/save"} <= set(local.reached)


def test_a_websocket_carries_messages_both_ways(page, web):
    echo = """(url) => new Promise((done) => {
      const socket = new WebSocket(url);
      socket.onopen = () => socket.send("caffè");
      socket.onmessage = socket.onerror = ({data}) => done(data);
    })"""
    with Listener(PUBLIC, web.authority.context("public.example")) as public:
        page.goto(f"https://public.example:{public.port}/")
        assert page.evaluate(echo, f"wss://public.example:{public.port}/") == "caffè"
