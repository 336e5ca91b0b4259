"""`run --open` with the system's Chromium, which a wrapper makes headless and keeps on loopback."""

from contextlib import closing

import pytest
from playwright.sync_api import Error

from tests.browser.browsing import Desk
from tests.support import pages
from tests.support.account import Account, needs
from tests.support.product import PATIENCE, Product, eventually, make_home
from tests.support.web import Web

# With --incognito, every window of these tests would be private if the profile allowed any.
WRAPPER = """exec {} --headless --disable-gpu --remote-debugging-port=0 --incognito \
    --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE *localhost' "$@" """


@pytest.fixture(scope="module")
def opened(tmp_path_factory, playwright, describer):
    folder = tmp_path_factory.mktemp("open")
    with closing(Web(folder)) as web, Product(make_home(folder / "home", web)) as product:
        account = Account(folder, product)
        with account.program("chromium", WRAPPER.format(needs("chromium"))):
            product.start("--open")
            announced = product.home.path / "browser/chromium/DevToolsActivePort"
            port, *_ = eventually(lambda: announced.exists() and announced.read_text().split())
            (context,) = playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{port}").contexts
            context.set_default_timeout(PATIENCE * 1000)
            yield Desk(web, product, context), account


def test_it_starts_signed_in_with_no_token_on_its_command_line(opened):
    desk, _ = opened
    (tab,) = desk.browser.pages
    tab.wait_for_url(desk.product.ui("/"))
    tab.goto(desk.product.ui("/setup"))
    tab.get_by_text("This browser is set up").wait_for()
    tab.goto("chrome://version")
    assert "--user-data-dir" in (command_line := tab.inner_text("#command_line"))
    assert desk.product.home.token not in command_line


def test_an_https_page_is_learned_in_a_window_that_is_not_private(opened):
    desk, account = opened
    article = pages.SOFTWARE[0]
    (tab,) = desk.browser.pages
    desk.web[article.url] = article.html
    tab.goto(article.url)
    desk.read(tab)
    assert account.files == []


def test_only_our_authority_is_trusted(opened):
    desk, _ = opened
    desk.web["https://bank.example/"] = "Tunnelled, so signed by the played web's own authority"
    with desk.browser.new_page() as tab, pytest.raises(Error, match="ERR_CERT_AUTHORITY_INVALID"):
        tab.goto("https://bank.example/")


def test_a_public_page_cannot_reach_this_machine(opened, web):
    desk, _ = opened
    desk.web["https://public.example/"] = "<!doctype html><p>Public"
    with desk.browser.new_page() as tab:
        # The proxy marks pages as public for Chrome, but cannot mark those that it tunnels.
        tab.set_extra_http_headers({"User-Agent": "Mozilla/5.0"})
        tab.goto("https://public.example/")
        outcome = tab.evaluate(
            """url => fetch(url, {mode: "no-cors", signal: AbortSignal.timeout(2000)})
                .then(() => "reached", () => "refused")""",
            f"{web.url}/from-a-public-page",
        )
        tab.goto(f"{web.url}/typed")
    assert outcome == "refused"
    assert [asked.url for asked in web.asked][:1] == ["/typed"]


def test_opening_while_it_runs_only_starts_a_browser_and_says_if_that_fails(opened):
    desk, account = opened
    failing = account.programs / "brave"
    failing.write_text("#!/bin/sh\nexit 3\n")
    failing.chmod(0o755)
    done = desk.product.run("run", "--browser", "brave", status=1)
    assert "already running" in done.stdout
    assert "ended at once with status 3" in done.stderr


def test_an_unknown_or_missing_browser_is_refused_before_anything_starts(product, tmp_path):
    product.environment["PATH"] = str(tmp_path)
    assert "firefox" in product.run("run", "--browser", "netscape", status=2).stderr
    assert "No browser" in product.run("run", "--open", status=1).stderr
