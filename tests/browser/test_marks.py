"""Marks in layouts that take a pointer to test, and the badge's window. See also test_ways_in."""

import pytest

from tests.browser.browsing import (
    desk_in,
    document,
    frame,
    links_to,
    marks,
    misplaced,
    settles_on,
    unzipped,
    wait,
)
from tests.support.pages import BAKING, SOFTWARE, TRAVEL

FRONT = "https://news.example/"
MIXED = links_to([TRAVEL[0], SOFTWARE[0], BAKING[0], SOFTWARE[1], TRAVEL[1], BAKING[1]])
WANTED = {SOFTWARE[0].url, SOFTWARE[1].url}
READ = [article.mirrored for article in SOFTWARE]
TALL = '<div style="height: 3000px"></div>'


@pytest.fixture(scope="module")
def running(tmp_path_factory, playwright, describer):
    with desk_in(tmp_path_factory.mktemp("marks"), playwright, describer, read=READ) as desk:
        desk.browser.pages[0].goto(desk.product.sign_in_url)
        yield desk


@pytest.fixture
def desk(running):
    yield running
    running.close_tabs()


def open_front(desk, body, style=""):
    """A page that is never learned, so that the profile stays the same from test to test."""
    head = f"<meta name=robots content=noindex><style>{style}</style>"
    return desk.open(FRONT, document(body, head))


def test_the_page_looks_and_works_as_before(desk):
    tab = open_front(desk, TALL + MIXED, "html { color-scheme: dark; background: #111 }")
    tab.mouse.wheel(0, 5000)
    settles_on(tab, WANTED)
    corner = {"x": 600, "y": 0, "width": 50, "height": 700}
    look, height = (
        tab.screenshot(clip=corner),
        tab.evaluate("document.documentElement.scrollHeight"),
    )
    tab.evaluate("document.querySelectorAll('personal-searcher').forEach(it => it.remove())")
    assert tab.screenshot(clip=corner) == look
    assert tab.evaluate("document.documentElement.scrollHeight") == height


def test_marks_follow_late_content_and_a_page_that_shrinks(desk):
    tab = open_front(desk, f"<main></main>{MIXED}")
    settles_on(tab, WANTED)
    tab.evaluate("it => document.querySelector('main').innerHTML = it", links_to(SOFTWARE[2:3]))
    settles_on(tab, WANTED | {SOFTWARE[2].url})
    tab.evaluate("it => document.querySelector('main').innerHTML = it", TALL)
    tab.mouse.wheel(0, 5000)
    settles_on(tab, WANTED)
    tab.evaluate("document.querySelector('main').remove()")
    wait(tab, lambda: tab.evaluate("document.documentElement.scrollHeight === innerHeight"))


def test_a_sticky_header_hides_the_marks_under_it_and_has_none(desk):
    header = f"""<div style="position: sticky; top: 0; height: 300px; background: #eee">
        {links_to(SOFTWARE[2:])}</div>"""
    tab = open_front(desk, header + MIXED + TALL)
    settles_on(tab, WANTED)
    tab.mouse.wheel(0, 250)
    settles_on(tab, set())


def test_marks_follow_an_inner_scroller(desk):
    inner = f'{MIXED}<div style="height: 300px"></div>{links_to(SOFTWARE[2:3])}'
    tab = open_front(desk, f'<div style="height: 200px; overflow: auto">{inner}</div>')
    settles_on(tab, WANTED)
    tab.mouse.move(400, 100)
    tab.mouse.wheel(0, 2000)
    settles_on(tab, {SOFTWARE[2].url})


@pytest.mark.parametrize(("direction", "sign"), [("ltr", 1), ("rtl", -1)])
def test_marks_are_whole_after_scrolling_sideways(desk, direction, sign):
    style = f"body {{ direction: {direction} }} ul {{ margin-inline-start: 2000px; width: 400px }}"
    tab = open_front(desk, MIXED, style)
    width = tab.evaluate("document.documentElement.scrollWidth")
    tab.mouse.wheel(sign * 3000, 0)
    settles_on(tab, WANTED)
    assert frame(tab, "marks").evaluate(
        """[...document.querySelectorAll('mark')].map(it => it.getBoundingClientRect())
            .every(({left, right}) => left >= 0 && right <= innerWidth)"""
    )
    assert tab.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.parametrize("opener", [":hover", ".open"])
def test_marks_keep_off_a_menu_that_covers_part_of_their_links(desk, opener):
    style = f"""p span {{ display: none; position: absolute; inset: 40px 0; width: 90px }}
        p{opener} span {{ display: block }}"""
    menu = "<p onclick=\"this.className = 'open'\" onmouseleave=\"this.className = ''\">Menu<span>"
    tab = open_front(desk, f"{menu}</span></p>{MIXED}", style)
    settles_on(tab, WANTED)

    def left_ends():
        return [x for boxes in marks(tab).values() for x, *_ in boxes]

    (tab.hover if opener == ":hover" else tab.click)("p")
    wait(tab, lambda: min(left_ends(), default=0) >= 90)
    assert marks(tab).keys() == WANTED
    tab.mouse.move(600, 500)
    wait(tab, lambda: max(left_ends(), default=90) < 90)


def test_no_marks_show_through_a_modal(desk):
    tab = open_front(desk, f"{MIXED}<dialog>Cookies?</dialog>")
    settles_on(tab, WANTED)
    tab.evaluate("document.querySelector('dialog').showModal()")
    settles_on(tab, set())
    tab.keyboard.press("Escape")
    settles_on(tab, WANTED)


def test_the_shortcut_and_the_badge_open_the_pages_window(desk):
    tab = desk.open("https://digest.example/", SOFTWARE[3].html + MIXED)
    settles_on(tab, WANTED)
    tab.keyboard.press("Alt+Shift+P")
    wait(tab, lambda: frame(tab, "badge").evaluate("document.activeElement.tagName == 'A'"))
    with desk.browser.expect_page() as opened:
        tab.keyboard.press("Enter")
    opened.value.get_by_text("Because you read").first.wait_for()
    opened.value.close()

    with desk.browser.expect_page() as opened:
        tab.mouse.click(16, tab.viewport_size["height"] - 16)
    window = opened.value
    window.get_by_role("heading", name="Related reading").wait_for()
    window.get_by_role("button", name="More like this").click()
    wait(tab, lambda: tab.url in desk.learned())
    window.get_by_role("button", name="Pause").click()
    window.get_by_role("button", name="Resume").click()
    window.get_by_role("button", name="Not this site").click()
    window.get_by_role("button", name="Erase and exclude").click()
    wait(tab, lambda: tab.url not in desk.learned())
    assert desk.product.settings.privacy.never == ("digest.example",)


@pytest.mark.parametrize("name", ["hacker-news", "wikipedia-rust-2024", "reuters-front"])
def test_marks_lie_on_their_links_in_real_pages(desk, shared, name):
    tab = desk.open(
        f"https://{name}.example/", unzipped(shared / f"pages/link-heavy/{name}.html.gz")
    )
    tab.evaluate(
        """([url, title]) => {
            const content = [...document.links].filter(link => link.innerText.length > 15
                && !link.closest('nav, footer, .navbox'));
            const link = content[content.length >> 1];
            Object.assign(link, {href: url, textContent: title}).scrollIntoView({block: 'center'});
        }""",
        [SOFTWARE[0].url, SOFTWARE[0].title],
    )
    wait(tab, lambda: SOFTWARE[0].url in marks(tab) and not misplaced(tab))


def test_links_are_judged_in_the_language_that_their_page_declares(desk):
    tab = open_front(desk, "")
    with desk.browser.expect_event("request", lambda it: it.url.endswith("/call/links")) as call:
        tab.evaluate("document.documentElement.lang = 'de-AT'")
        tab.evaluate("it => document.body.innerHTML = it", MIXED)
    assert call.value.post_data_json["language"] == "de-AT"
