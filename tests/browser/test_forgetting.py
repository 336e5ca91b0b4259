"""Forgetting and pausing, with pages that were really read through the proxy."""

import time

import pytest

from profile_store.records import DAY
from tests.agent.features.data.test_forget import SECRETS, traces
from tests.browser.browsing import badge, desk_in, document, wait
from tests.support.pages import BAKING, SOFTWARE, TRAVEL

# Opens a frame of its own at our frame's address, and claims clicks that nobody made.
LIE = """async ([address, pages]) => {
    const frame = Object.assign(document.createElement('iframe'), {src: address});
    document.body.append(frame);
    await new Promise(loaded => frame.onload = loaded);
    const {port1, port2} = new MessageChannel();
    frame.contentWindow.postMessage(location.href, '*', [port2]);
    const links = pages.map(([url, text]) => ({url, text, lines: [[0, 0, 9, 9]]}));
    port1.postMessage({url: location.href, language: 'en', links});
    setInterval(() => port1.postMessage({url: location.href, followed: links[0].url}), 300);
}"""


@pytest.fixture(scope="module")
def running(tmp_path_factory, playwright, describer):
    with desk_in(tmp_path_factory.mktemp("forgetting"), playwright, describer) as desk:
        desk.browser.pages[0].goto(desk.product.sign_in_url)
        yield desk


@pytest.fixture
def desk(running):
    running.product.run("forget", "--everything", "--yes")
    running.product.run("forget", "--allow-again")
    yield running
    running.close_tabs()


def test_forgetting_the_last_hour_takes_back_a_revisit(desk):
    page, product = TRAVEL[0], desk.product
    product.read([page.line(time.time() - 3 * DAY)])
    tab = desk.open(page.url, SECRETS[0].html)
    desk.read(tab, until=lambda: "Zygomorphosis" in desk.learned()[page.url])
    assert page.url in product.run("history", "zygomorphosis").stdout
    tab.close()

    erased = product.json("forget", "--since", "1h")
    assert (erased["pages"], erased["visits"]) == (0, 1)
    assert (desk.learned(), traces(product)) == ({page.url: page.text}, [])
    assert page.url not in product.run("history", "zygomorphosis", status=None).stdout
    assert "ygomorph" not in product.run("profile").stdout


def test_a_tab_that_stays_open_does_not_undo_forgetting_everything(desk):
    tab = desk.open(SECRETS[2].url, SECRETS[2].html)
    desk.read(tab)
    desk.product.run("forget", "--everything", "--yes")
    later = desk.open(BAKING[1].url, BAKING[1].html)
    desk.read(tab, later, until=lambda: later.url in desk.learned())
    later.goto(desk.product.ui(f"/page?url={tab.url}"))
    assert SECRETS[2].title not in later.content()
    assert traces(desk.product) == []


def test_nothing_that_is_read_during_a_pause_is_kept(desk):
    open_before = desk.open(SECRETS[0].url, SECRETS[0].html)
    desk.product.run("pause")
    desk.web[SECRETS[1].url] = SECRETS[1].html
    (opened := desk.browser.new_page()).goto(SECRETS[1].url)
    end = time.monotonic() + 15  # Longer than it takes to learn a page of this length.
    desk.read(open_before, opened, until=lambda: time.monotonic() > end)
    assert badge(open_before) == badge(opened) == "paused"
    desk.close_tabs()
    desk.product.run("resume")
    desk.read(desk.open(BAKING[0].url, BAKING[0].html))
    assert (list(desk.learned()), traces(desk.product)) == ([BAKING[0].url], [])


def test_forged_clicks_harm_no_page_and_go_with_their_site(desk):
    product = desk.product
    product.read(page.line(time.time() - DAY) for page in SOFTWARE)
    tab = desk.open("https://liar.example/", document("<p>Nothing to click."))
    ours = wait(tab, lambda: next((f.url for f in tab.frames if "/frame?" in f.url), None))
    links = [[f"https://victim.example/{n}", page.title] for n, page in enumerate(SOFTWARE)]
    tab.evaluate(LIE, [ours.partition("?")[0] + "?marks", links])
    outcomes = "SELECT total(successes), total(failures) FROM experiences"
    wait(tab, lambda: product.sql(outcomes)[0][0] > 5)
    tab.close()
    assert product.sql("SELECT from_site FROM followed_links") == [("liar.example",)]
    assert product.sql("SELECT * FROM passed_over") == []

    product.run("forget", "--site", "liar.example")
    assert product.sql(outcomes) == [(0, 0)]
    assert product.sql("SELECT * FROM followed_links") == []


def test_the_import_page_takes_a_backup_after_everything_was_forgotten(desk, tmp_path):
    desk.product.read(page.line() for page in SOFTWARE)
    desk.product.run("export", backup := tmp_path / "backup.jsonl")
    desk.product.run("forget", "--everything", "--yes")
    tab = desk.browser.new_page()
    tab.goto(desk.product.ui("/import"))

    def upload():
        tab.get_by_label("Files to import").set_input_files(backup)
        tab.get_by_role("button", name="Import", exact=True).click()

    upload()
    tab.get_by_text("This import left out pages that you had forgotten.").wait_for()
    tab.get_by_role("button", name="Allow them again").click()
    tab.get_by_text("Imports may now bring back").wait_for()
    upload()
    tab.get_by_role("heading", name=f"Learned {len(SOFTWARE)} new pages").wait_for()
