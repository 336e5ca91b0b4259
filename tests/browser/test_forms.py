"""What forms and scripted actions do that only a browser can show."""

import pytest
from playwright.sync_api import expect

from tests.browser.browsing import desk_in
from tests.support.feeds import publish_feeds
from tests.support.pages import BAKING
from tests.support.product import PATIENCE

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def desk(tmp_path_factory, playwright, describer):
    with desk_in(tmp_path_factory.mktemp("forms"), playwright, describer, BAKING) as desk:
        desk.browser.new_page().goto(desk.product.sign_in_url)
        yield desk


def opened(desk, path):
    tab = desk.browser.new_page()
    tab.goto(desk.product.ui(path))
    return tab


@pytest.mark.parametrize("wrong", ["refused by the browser", "ftp://refused.example/by-the-agent"])
def test_a_wrong_field_in_a_folded_part_is_shown(desk, wrong):
    tab = opened(desk, "/settings")
    fold, address = tab.get_by_text("Addresses and keys"), tab.get_by_label("Your SearXNG")
    fold.click()
    address.fill(wrong)
    tab.get_by_label("Key for Kagi").fill("typed-key")
    fold.click()
    tab.get_by_role("button", name="Save: Search").click()
    expect(address).to_be_focused()
    expect(address).to_be_in_viewport()
    expect(address).to_have_value(wrong)
    expect(tab.get_by_label("Key for Kagi")).to_have_value("typed-key")


def test_scripted_actions_say_that_the_agent_is_stopped(desk):
    with desk.product.api() as api:
        api.post("/sources", data={"address": next(iter(publish_feeds(desk.web)))})
    unread, reading = opened(desk, "/newspaper/unread"), opened(desk, "/reading")
    desk.product.stop()
    story = unread.locator(".story").first
    story.get_by_text("More like this").click()
    expect(story.locator("output")).to_contain_text("Is it running?")
    expect(story.get_by_text("More like this")).to_have_attribute("aria-pressed", "false")
    reading.get_by_role("searchbox").fill("bread")
    expect(reading.get_by_role("alert")).to_contain_text("Is it running?")

    desk.product.start()
    story.get_by_text("More like this").click()
    expect(story.get_by_text("More like this")).to_have_attribute("aria-pressed", "true")
    expect(story.locator("output")).to_be_empty()
