"""What is learned from real browsing, and what is not.

Reading takes real seconds, so one sitting has all the tabs open at once, each on its own site.
"""

import time

import pytest

from tests.browser.browsing import APP, SECRET, badge, desk_in, frame, wait
from tests.support.pages import SOFTWARE, TRAVEL
from tests.support.web import Reply

STORY = SOFTWARE[0].html
TALL = '<div style="height: 3000px"></div>'
PRIVATE = {
    "password": "<input type=password>",
    "latepassword": """<script>setTimeout(() =>
        document.body.insertAdjacentHTML('beforeend', '<input type=password>'), 500)</script>""",
    "latecard": """<script>setTimeout(() => document.body.insertAdjacentHTML(
        'beforeend', '<input autocomplete=cc-number>'), 500)</script>""",
    "shadowpassword": """<p id=host></p><script>
        host.attachShadow({mode: 'open'}).innerHTML = '<input type=password>';
        host.shadowRoot.firstChild.focus()</script>""",
    "noindex": "<meta name=robots content=noindex>",
}
# An app that moves to a new route with what was typed, in its text or in its address.
ECHOES = {
    "chat": "document.body.append(field.value); history.pushState(null, '', '/c/1')",
    "translator": "history.replaceState(null, '', '/?phrase=' + field.value)",
}
WALL = f"""<input type=checkbox onchange="document.body.append(story)">
    <script>story = {TRAVEL[1].text!r}</script>"""


def pdf_of(text):
    stream = f"BT /F1 9 Tf 20 700 Td ({text}) Tj ET"
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources"
        "<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        f"4 0 obj<</Length {len(stream)}>>stream\n{stream}\nendstream endobj\n"
        "trailer<</Root 1 0 R>>\nstartxref\n0\n%%EOF"
    ).encode()


@pytest.fixture(scope="module")
def desk(tmp_path_factory, playwright, describer):
    folder = tmp_path_factory.mktemp("observing")
    with desk_in(
        folder, playwright, describer, ignore_default_args=["--disable-back-forward-cache"]
    ) as desk:
        yield desk


@pytest.fixture(scope="module")
def sitting(desk):
    """The pages learned, the private pages' badges, and all that the frames sent or logged."""
    sent = []
    desk.browser.on("request", lambda request: sent.append(request.post_data or ""))
    desk.browser.on("console", lambda it: "Policy" in it.text and sent.append(it.text))
    desk.web["https://untouched.example/next"] = STORY
    desk.open("https://untouched.example/", STORY + "<link rel=prefetch href=/next>")
    lunch = desk.open("https://lunch.example/", STORY)
    abandoned = desk.browser.new_page()
    # By the page's clock it scrolls half a second in, however late a busy machine runs the timer.
    desk.web["https://abandoned.example/"] = f"""{STORY}{TALL}<script>setTimeout(() => {{
        performance.now = () => 500;
        onscroll = () => {{
          const scrolled = Date.now();
          performance.now = () => 500 + Date.now() - scrolled;
        }};
        scrollBy(0, 50);
    }}, 500)</script>"""
    abandoned.goto("https://abandoned.example/")
    hiding = "<script>Object.defineProperty(document, 'hidden', {value: true})</script>"
    desk.web["https://background.example/"] = STORY + hiding
    background = desk.browser.new_page()
    background.goto("https://background.example/")
    desk.web["https://error.example/"] = Reply(STORY, status=404)
    error = desk.browser.new_page()
    error.goto("https://error.example/")
    private = {
        name: desk.open(f"https://x{name}.example/", STORY + it) for name, it in PRIVATE.items()
    }
    header = Reply(STORY, headers={"X-Robots-Tag": "noindex"})
    private["header"] = desk.open("https://xheader.example/", header)
    private["header"].evaluate("history.pushState(null, '', '/another/route')")
    for name, echo in ECHOES.items():
        tab = private[name] = desk.open(f"https://x{name}.example/", "<input id=field><p>Ask me")
        tab.fill("input", f"Is {SECRET} a disease")
        tab.evaluate(echo)
    wall = desk.browser.new_page()
    desk.web["https://wall.example/"] = WALL
    wall.goto("https://wall.example/")
    wall.check("input")
    written = desk.open("https://written.example/", STORY)
    written.evaluate("html => { document.open(); document.write(html); document.close() }", STORY)
    app = desk.open("https://app.example/v?id=1", APP)
    desk.read(app, background, error, *private.values(), until=desk.learned)

    lunch.evaluate("const now = performance.now() + 3600e3; performance.now = () => now")
    lunch.mouse.move(50, 50)
    app.evaluate("show(2)")
    desk.read(app, wall, written)
    badges = {name: badge(tab) for name, tab in private.items()}
    learned = desk.learned()
    desk.close_tabs()
    return learned, badges, sent


def test_form_values_never_leave_the_browser(sitting):
    _, _, sent = sitting
    assert any("wild yeast" in body for body in sent)
    assert not any(SECRET in body for body in sent if "xtranslator" not in body)


def test_a_ticked_box_or_a_page_that_is_written_anew_does_not_end_the_reading(sitting):
    learned, _, _ = sitting
    assert learned["https://wall.example/"] == TRAVEL[1].text
    assert "commit to plans" in learned["https://written.example/"]


def test_cleaning_a_page_logs_no_violations(sitting):
    _, _, sent = sitting
    assert not any("Policy" in line for line in sent)


@pytest.mark.parametrize("name", [*PRIVATE, *ECHOES, "header"])
def test_private_pages_are_not_learned_and_the_badge_says_so(sitting, name):
    learned, badges, _ = sitting
    assert badges[name] == "ignored"
    assert not [url for url in learned if f"//x{name}." in url]


@pytest.mark.parametrize("site", ["untouched", "lunch", "abandoned", "background", "error"])
def test_idle_tabs_prefetches_and_error_pages_are_not_read(desk, sitting, site):
    learned, _, _ = sitting
    assert "https://untouched.example/next" in [asked.url for asked in desk.web.asked]
    assert not [url for url in learned if f"//{site}." in url]


def test_reading_goes_on_after_going_back(desk):
    desk.web["https://away.example/"] = STORY
    tab = desk.open("https://back.example/", STORY)
    tab.evaluate("window.kept = true")
    tab.goto("https://away.example/")
    tab.evaluate("history.back()")
    session = desk.browser.new_cdp_session(tab)

    def read_on():
        selecting = "getSelection().empty(), getSelection().selectAllChildren(document.body), kept"
        answer = session.send("Runtime.evaluate", {"expression": selecting})
        return answer["result"].get("value") is True and "https://back.example/" in desk.learned()

    wait(desk.browser.pages[0], read_on, pause=500)
    assert "https://away.example/" not in desk.learned()
    tab.close()


def test_a_pdf_is_learned_from_the_time_until_the_next_page(desk):
    url = "https://papers.example/plans.pdf"
    desk.web[url] = Reply(pdf_of("How agents plan"), "application/pdf")
    tab = desk.browser.new_page()
    tab.goto(url, wait_until="commit")
    time.sleep(17)  # The reading itself, of which half counts.
    desk.open("https://next.example/", STORY)
    assert wait(tab, lambda: desk.learned().get(url)) == "How agents plan"
    desk.close_tabs()


def test_a_page_whose_frames_are_blocked_is_left_uncovered(desk):
    desk.web["https://blocking.example/"] = (
        STORY
        + """<script>document.head.append(Object.assign(
        document.createElement('meta'),
        {httpEquiv: 'Content-Security-Policy', content: "frame-src 'none'"}))</script>"""
    )
    tab = desk.browser.new_page()
    tab.goto("https://blocking.example/")
    wait(tab, lambda: len(tab.frames) == 3)
    assert not any(blocked.frame_element().is_visible() for blocked in tab.frames[1:])
    assert frame(desk.open("https://next.example/", STORY), "badge").frame_element().is_visible()


def test_the_badge_keeps_off_a_film_that_fills_the_screen(desk):
    button = "<button onclick='document.documentElement.requestFullscreen()'>Play</button>"
    tab = desk.open("https://film.example/", button)
    shown = frame(tab, "badge").frame_element()
    tab.click("button")
    shown.wait_for_element_state("hidden")
    tab.evaluate("document.exitFullscreen()")
    assert wait(tab, shown.is_visible)
    tab.close()
