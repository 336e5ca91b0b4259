"""Every page of the UI at a phone's width, with nothing learned and with awkward content."""

from dataclasses import replace

from tests.browser.browsing import desk_in
from tests.support.engines import AGENTS, play
from tests.support.feeds import publish_feeds, rss
from tests.support.pages import ALL, BAKING, SOFTWARE

LONG = "unbreakable" * 5
PAGES = [
    *("/", "/newspaper/earlier", "/newspaper/unread", "/sources", "/look-ahead"),
    f"/page?url={SOFTWARE[0].url}",
    *(
        "/search",
        "/search?q=agents",
        "/search?q=agemts&time=day",
        "/search/bangs",
        "/reading",
        "/search?q=agents&in=read",
    ),
    *("/profile", "/profile/unsorted", "/profile/explain", "/profile/cards"),
    *(
        "/import",
        "/setup",
        "/settings",
        "/devices",
        "/pair",
        "/tunnels",
        "/sites",
        "/search/sites?word=amazon&rule=block",
        "/data",
        "/data?everything=yes",
    ),
]


def faults(desk, paths):
    found, tab = [], desk.browser.new_page()
    tab.on("console", lambda said: said.type == "error" and found.append((tab.url, said.text)))
    tab.on("pageerror", lambda error: found.append((tab.url, error.message)))
    tab.goto(desk.product.sign_in_url)
    for path in paths:
        tab.goto(desk.product.ui(path))
        if path == "/setup":
            tab.get_by_text("This browser is set up").wait_for()
        tab.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
        if tab.evaluate("document.documentElement.scrollWidth > innerWidth"):
            found.append((path, "is wider than the screen"))
        if tab.locator("a[href*='interests.invalid/']").count():
            found.append((path, "links to a typed interest as to a page"))
    return found


def test_no_page_overflows_or_logs_an_error(tmp_path, playwright, describer):
    with desk_in(tmp_path, playwright, describer, viewport={"width": 360, "height": 700}) as desk:
        product, web = desk.product, desk.web
        play(web, duckduckgo=[*AGENTS, (f"https://{LONG}.example/{LONG}", LONG, f"agents {LONG}")])
        assert faults(desk, PAGES) == []

        awkward = replace(SOFTWARE[0], site=f"{LONG}.example", title=f"Software agents {LONG}")
        product.read([article.line() for article in [*ALL, awkward]])
        product.run("import", "--interests", "software agents")
        topic = product.json("profile")["topics"][0]["id"]
        product.run("topic", "rename", topic, LONG)
        web[f"https://{LONG}.example/feed"] = rss([replace(BAKING[0], title=LONG)], LONG)
        for url in [*publish_feeds(web), f"https://{LONG}.example/feed"]:
            product.run("feeds", "add", url)
        product.run("sites", "block", f"{LONG}.test")
        product.run("tunnels", "add", f"{LONG}.test")
        assert faults(desk, [*PAGES, f"/profile/{topic}", f"/page?url={awkward.url}"]) == []
