"""Pages behind a sign-in, and the badge's window, through the real proxy in a real browser."""

from itertools import batched
from pathlib import Path

import pytest

from tests.browser.browsing import badge, desk_in, document, frame, wait
from tests.support.pages import ASTRONOMY, BAKING, SOFTWARE
from tests.support.portals import PORTALS
from tests.support.signed_in import LONG_NOTE, PRIVATE, PUBLISHED, SECRET, SIGN_OUT, page, tags
from tests.support.web import Reply

NOT_FOR_SHARING = {"Cache-Control": "private, no-store"}
TABS_AT_ONCE = 8
SHOW = """<script>function show(path, title, text) {
    history.pushState(null, '', path);
    document.title = title;
    document.querySelector('main').innerHTML = `<h1>${title}</h1><p>${text}`;
}</script>"""


@pytest.fixture(scope="module")
def module_desk(tmp_path_factory, playwright, describer):
    with desk_in(tmp_path_factory.mktemp("signed-in"), playwright, describer) as desk:
        yield desk


@pytest.fixture
def desk(module_desk):
    yield module_desk
    module_desk.close_tabs()


def open_signed_in(desk, url, markup, headers=NOT_FOR_SHARING):
    desk.browser.add_cookies([{"name": "session", "value": "1", "url": url}])
    return desk.open(url, Reply(markup, headers=headers))


def explanation(tab):
    return frame(tab, "badge").evaluate("document.querySelector('a').title")


def read_until_refused(desk, *tabs):
    """A published page that is opened last shows that the others were read for long enough."""
    witness = desk.open(f"https://witness{len(desk.learned())}.example/", SOFTWARE[1].html)
    desk.read(
        witness,
        *tabs,
        until=lambda: witness.url in desk.learned() and {badge(t) for t in tabs} == {"ignored"},
    )


def window_of(desk, tab):
    window = desk.browser.new_page()
    window.goto(desk.product.sign_in_url)
    window.goto(frame(tab, "badge").evaluate("document.querySelector('a').href"))
    return window


def has_secret(desk):
    files = desk.product.home.path.glob("profile.db*")
    return SECRET in str(desk.learned()) or any(SECRET.encode() in f.read_bytes() for f in files)


@pytest.mark.parametrize("names", list(batched(PRIVATE | PORTALS, TABS_AT_ONCE)))
def test_no_private_page_is_stored_and_the_badge_says_why(desk, names):
    tabs = [open_signed_in(desk, *(PRIVATE | PORTALS)[name]) for name in names]
    read_until_refused(desk, *tabs)
    assert all("Not learned: signed-in page" in explanation(tab) for tab in tabs)
    assert not has_secret(desk)


def test_published_pages_with_the_same_headers_are_stored(desk):
    desk.read(*(open_signed_in(desk, *each) for each in PUBLISHED.values()))
    assert {url for url, _ in PUBLISHED.values()} <= desk.learned().keys()


def test_the_routes_of_an_app_are_judged_one_by_one(desk):
    story, url = BAKING[0], "https://app.example/stories/rye"
    tab = open_signed_in(desk, url, page(story.title, story.text, tags(url, story.title) + SHOW))
    desk.read(tab)
    tab.evaluate("text => show('/notes/1', 'Tuesday', text)", LONG_NOTE)
    read_until_refused(desk, tab)
    tab.evaluate("text => show('/stories/stars', 'Stars', text)", ASTRONOMY[0].text)
    tab.evaluate("document.querySelector('[rel=canonical]').href = location.href")
    tab.evaluate("document.querySelector('[property$=title]').content = document.title")
    desk.read(tab)
    assert not has_secret(desk)


def test_an_app_is_signed_in_though_its_shell_is_public(desk):
    fill = (
        "<script>fetch('/api').then(it => it.json()).then(it => show('/n/1', 'Note', it))</script>"
    )
    desk.web["https://fetching.example/api"] = Reply.json(LONG_NOTE, headers=NOT_FOR_SHARING)
    desk.web["https://unmarked.example/api"] = Reply.json(LONG_NOTE)
    shells = {"fetching": "", "unmarked": SIGN_OUT}
    tabs = [
        open_signed_in(
            desk,
            f"https://{name}.example/",
            document(f"{menu}<main>Loading</main>{SHOW}{fill}"),
            {"Cache-Control": "public, max-age=600"},
        )
        for name, menu in shells.items()
    ]
    read_until_refused(desk, *tabs)
    assert not has_secret(desk)


def test_a_log_in_box_that_is_hidden_or_beside_the_text_keeps_no_page_out(desk):
    box = "<form><input name=user><input type=password></form>"
    offers = {
        "hidden": f"<style>form {{display: none}}</style>{box}",
        "side": f"<aside>{box}</aside>",
    }
    tabs = [desk.open(f"https://{k}.example/", BAKING[0].html + it) for k, it in offers.items()]
    form = desk.open("https://form.example/", page("Acme", "Good to see you.", before=box))
    desk.read(*tabs)
    read_until_refused(desk, form)
    assert explanation(form).endswith("Not learned: sign-in page.")


def test_the_window_allows_a_site_while_its_page_is_open(desk):
    url, noindex = "https://notes.example/rye", "<meta name=robots content=noindex>"
    tab = open_signed_in(desk, url, page("Rye", BAKING[2].text, noindex))
    read_until_refused(desk, tab)
    window_of(desk, tab).get_by_role("button", name="Allow this site").click()
    desk.read(tab)
    assert desk.product.settings.privacy.always == ("notes.example",)


def test_not_this_site_counts_and_asks_and_leaves_nothing_in_the_window(desk):
    tabs = [desk.open(f"https://gone.example/{n}", each.html) for n, each in enumerate(BAKING[:2])]
    desk.read(*tabs)
    window = window_of(desk, tabs[0])
    for answer in ("Cancel", "Erase and exclude"):
        window.get_by_role("button", name="Not this site").click()
        window.get_by_text("Erase 2 pages and 2 visits from gone.example?").wait_for()
        assert {tab.url for tab in tabs} <= desk.learned().keys()
        window.get_by_text(answer).click()
    window.get_by_text("Not learned: excluded site").wait_for()
    assert "gone.example" not in str(desk.learned().keys())
    assert BAKING[0].title not in window.content()


def test_a_forgotten_page_is_gone_from_its_window_and_its_open_tab_teaches_no_more(desk):
    tab = desk.open("https://regret.example/rye", BAKING[0].html)
    desk.read(tab)
    desk.product.run("forget", "--url", tab.url, "--yes")
    read_until_refused(desk, tab)
    shown = window_of(desk, tab).content()
    assert BAKING[0].title not in shown
    assert "More like this" not in shown
    assert tab.url not in desk.learned()


def test_nothing_is_learned_between_pause_and_resume(desk):
    tab = desk.open("https://paused.example/rye", BAKING[0].html)
    window = window_of(desk, tab)
    window.get_by_role("button", name="Pause").click()
    window.get_by_role("button", name="Resume").wait_for()
    later = desk.browser.new_page()
    desk.web["https://paused.example/later"] = BAKING[1].html
    later.goto("https://paused.example/later")
    desk.read(tab, later, until=lambda: later.evaluate("performance.now() > 9000"))
    wait(tab, lambda: "paused" in explanation(tab))
    assert "paused until you resume" in explanation(later)
    assert (len(later.frames), "paused.example" in str(desk.learned().keys())) == (2, False)
    window.get_by_role("button", name="Resume").click()
    desk.read(tab)
    wait(later, lambda: "Reload" in explanation(later))
    assert later.url not in desk.learned()


def test_a_history_that_cannot_be_read_stops_learning_and_says_how_to_mend_it(desk):
    history = Path(desk.product.environment["HOME"], ".config/chromium/Default/History")
    history.parent.mkdir(parents=True)
    history.write_bytes(b"SQLite format 3\0" + b"\xff" * 4096)
    try:
        tab = desk.open("https://unconfirmed.example/rye", BAKING[0].html)
        desk.read(tab, until=lambda: badge(tab) == "ignored")
        assert "history of Chromium (Default) cannot be read" in explanation(tab)
        window = window_of(desk, tab)
        window.goto(desk.product.ui("/setup"))
        window.get_by_text("restore it or move it away").wait_for()
        assert tab.url not in desk.learned()
    finally:
        history.unlink()


def test_an_app_that_moves_its_canonical_link_with_each_route_is_not_published(desk):
    url, shell, headers = PORTALS["assistant"]
    url = url.replace("ask.", "routes.")
    tab = open_signed_in(desk, url, shell.replace(LONG_NOTE, "Loading") + SHOW, headers)
    for route in ("/s/1", "/s/2"):
        tab.evaluate("([route, text]) => show(route, 'A rash', text)", [route, LONG_NOTE])
        tab.evaluate("document.querySelector('[rel=canonical]').href = location.href")
        read_until_refused(desk, tab)
    assert not has_secret(desk)
