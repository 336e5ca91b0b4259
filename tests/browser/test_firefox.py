"""The whole loop in the system's Firefox, as `run --open` starts it."""

from contextlib import closing

import pytest

from tests.browser.browsing import document, links_to
from tests.browser.marionette import Marionette
from tests.support import pages
from tests.support.account import Account, needs
from tests.support.product import Product, eventually, make_home
from tests.support.web import Reply, Web

# Whatever would go round the proxy can look up no host. The rest stays as a user has it.
WRAPPER = """cat >>"$2/user.js" <<END
user_pref("network.dns.disabled", true);
user_pref("network.proxy.allow_bypass", false);
user_pref("marionette.port", 0);
user_pref("remote.prefs.recommended", false);
user_pref("termsofuse.bypassNotification", true);
END
exec {} --headless --marionette "$@" """
ARROW_DOWN = "\ue015"


@pytest.fixture(scope="module")
def opened(tmp_path_factory, describer):
    folder = tmp_path_factory.mktemp("firefox")
    needs("certutil")
    with closing(Web(folder)) as web, Product(make_home(folder / "home", web)) as product:
        pages.publish(web)
        account = Account(folder, product)
        with account.program("firefox", WRAPPER.format(needs("firefox-esr"))):
            product.start("--browser", "firefox")
            announced = product.home.path / "browser/firefox/MarionetteActivePort"
            port = eventually(lambda: announced.exists() and announced.read_text())
            with closing(Marionette(int(port))) as firefox:
                eventually(lambda: firefox.send("GetCurrentURL") == product.ui("/"))
                yield firefox, product, web
        assert account.files == []


def learned(product):
    return {url for (url,) in product.sql("SELECT url FROM v_experiences")}


def read_until(firefox, article, condition):
    firefox.goto(article.url)
    firefox.evaluate("getSelection().selectAllChildren(document.body)")
    eventually(lambda: firefox.press(ARROW_DOWN) or condition())


def test_reading_is_learned_but_not_a_glance_nor_a_private_window(opened):
    firefox, product, _ = opened
    private, glanced, read = pages.BAKING[0], pages.TRAVEL[0], pages.SOFTWARE[0]
    firefox.goto(glanced.url)
    firefox.open_window(private=True)
    with product.api() as api:
        read_until(firefox, private, lambda: "Held back" in api.get("/setup").text)
    firefox.open_window()
    read_until(firefox, read, lambda: learned(product))
    assert learned(product) == {read.url}


def test_links_are_marked_and_a_search_is_ranked(opened):
    firefox, product, web = opened
    product.read([article.line() for article in pages.SOFTWARE[:-1]])
    wanted = pages.SOFTWARE[-1]
    web["https://links.example/"] = document(links_to([*pages.TRAVEL, wanted, *pages.ASTRONOMY]))
    firefox.goto("https://links.example/")

    def marked():
        firefox.send("SwitchToFrame", id=None)
        host = {"using": "css selector", "value": "[data-role=marks]:not([hidden])"}
        for element in firefox.send("FindElements", **host):
            (root,) = firefox.send("GetShadowRoot", id=next(iter(element.values()))).values()
            inside = {"shadowRoot": root, "using": "css selector", "value": "iframe"}
            (frame,) = firefox.send("FindElementFromShadowRoot", **inside).values()
            firefox.send("SwitchToFrame", element=frame)
            return firefox.evaluate(
                "[...document.querySelectorAll('mark')].map(m => m.dataset.url)"
            )
        return None

    assert eventually(marked) == [wanted.url]

    results = [{"url": u, "title": t, "content": s} for _, u, t, s in pages.AGENTS_RESULTS]
    web["https://searx.example/*"] = Reply.json({"results": results})
    product.configure(
        {"search.engines": ["searxng"], "engines.searxng.url": "https://searx.example"}
    )
    firefox.goto(product.ui("/search?q=agents"))
    senses = {url: sense for sense, url, *_ in pages.AGENTS_RESULTS}
    shown = firefox.evaluate(
        "[...document.links].filter(a => a.checkVisibility()).map(a => a.href)"
    )
    assert {senses[url] for url in shown if url in senses} == {"software"}


def test_the_set_up_page_finds_proxy_and_trust_working(opened):
    firefox, product, _ = opened
    firefox.goto(product.ui("/setup"))
    eventually(lambda: firefox.evaluate("document.getElementById('trust').value") == "Trusted")


def test_a_public_page_cannot_reach_this_machine(opened, web):
    """What the proxy lets through would go on to its upstream, and the rest to `web` itself."""
    firefox, _, upstream = opened
    firefox.goto(pages.ASTRONOMY[0].url)
    firefox.evaluate(f'fetch("{web.url}/from-a-page", {{mode: "no-cors"}}).catch(() => {{}})')
    firefox.goto(f"{web.url}/typed")
    reached = [asked.url for asked in web.asked + upstream.asked_of("127.0.0.1")]
    assert [url.rpartition("/")[2] for url in reached][:1] == ["typed"]
