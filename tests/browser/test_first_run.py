"""The first minute: a new user makes search personal from the import page."""

import time

import pytest
from huggingface_hub.constants import HF_HOME
from playwright.sync_api import expect

from agent.features.importing.entries import Bookmark, HistoryEntry
from tests.support import histories
from tests.support.chromium import browser_for
from tests.support.pages import BAKING, SOFTWARE, TRAVEL
from tests.support.product import PATIENCE, Product, make_home
from tests.support.web import Web

AT = time.time() - 3600


@pytest.fixture(scope="module")
def chromium_profile(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("config") / "chromium" / "Default").mkdir(parents=True)
    visits = [HistoryEntry(each.url, each.title, AT, 90) for each in SOFTWARE]
    histories.chromium_history(
        folder / "History", [*visits, HistoryEntry(TRAVEL[0].url, "Trip", AT, 1)]
    )
    return folder


@pytest.fixture(scope="module")
def running(tmp_path_factory, chromium_profile, describer, playwright):
    folder = tmp_path_factory.mktemp("first-run")
    web = Web(folder)
    with Product(make_home(folder / "home", web)) as product:
        product.environment |= {
            "HOME": str(folder),
            "XDG_CONFIG_HOME": str(chromium_profile.parents[1]),
            "HF_HOME": HF_HOME,
        }
        with browser_for(playwright, product.start(), web) as browser:
            page = browser.new_page()
            page.goto(product.sign_in_url)
            yield product, page
    web.close()


@pytest.fixture
def product(running):
    return running[0]


@pytest.fixture
def page(running, product):
    running[1].goto(product.ui("/import"))
    return running[1]


def shows(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text, timeout=PATIENCE * 1000)


def upload(page, path):
    page.get_by_label("Files to import").set_input_files(path)
    page.get_by_role("button", name="Import", exact=True).click()


def test_a_browser_is_read_once_the_user_agrees(page, product, chromium_profile):
    from_history = "SELECT count(*) FROM experiences WHERE source = 'history' AND NOT seen_only"
    expect(page.get_by_label("Chromium (Default)")).to_be_checked()
    assert product.sql(from_history) == [(0,)]
    page.get_by_role("button", name="Read history and bookmarks").click()
    shows(page, "#report", f"Learned {len(SOFTWARE)} new pages")
    shows(page, "#report table", "Glance")
    assert product.sql(from_history) == [(len(SOFTWARE),)]
    assert product.settings.browsers.watch == (str(chromium_profile),)


def test_an_uploaded_file_is_learned(page, tmp_path):
    saved = [Bookmark(each.url, each.title, AT) for each in BAKING]
    upload(page, histories.bookmark_html(tmp_path / "bookmarks.html", saved))
    shows(page, "#report", f"Found 0 visits and {len(BAKING)} bookmarks")


def test_a_file_of_the_wrong_kind_is_called_by_its_own_name(page, tmp_path):
    (letter := tmp_path / "<b>letter.txt").write_text("Dear all")
    upload(page, letter)
    shows(page, "[role=alert]", "<b>letter.txt is not a history")


def test_a_form_cannot_name_a_folder_that_was_not_offered(page, tmp_path):
    histories.chromium_history(tmp_path / "History", [HistoryEntry(TRAVEL[1].url, "Trip", AT)])
    page.locator("[name=profile]").evaluate("(box, to) => box.value = to", str(tmp_path))
    page.get_by_role("button", name="Read history and bookmarks").click()
    shows(page, "[role=alert]", "Choose at least one browser")


def test_typed_interests_show_in_the_profile(page):
    page.get_by_label("What are you interested in?").fill("Amateur astronomy, Bird song")
    page.get_by_role("button", name="Add interests").click()
    shows(page, "main", "Added 2 new interests")
    shows(page, "main", "Bird song")
