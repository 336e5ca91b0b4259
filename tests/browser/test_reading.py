"""Finding a page again in Chromium."""

from tests.support.chromium import browser_for
from tests.support.pages import BAKING, SOFTWARE


def test_results_follow_the_typing_and_lead_to_the_reader(agent, product, playwright, web):
    agent.learner.learn(article.observation() for article in SOFTWARE + BAKING)
    with browser_for(playwright, product.start("--no-proxy"), web) as browser:
        tab = browser.new_page()
        tab.goto(product.sign_in_url)
        tab.goto(product.ui("/reading"))
        assert tab.locator(".sitting .target").count() == len(SOFTWARE + BAKING)
        tab.keyboard.type("gummy")
        tab.wait_for_url("**q=gummy*")
        assert tab.locator(".match .target").first.inner_text() == BAKING[1].title
        tab.click("text=Stored text")
        assert tab.locator(".prose mark").first.inner_text().lower() == "gummy"
        tab.fill("[name=note]", "Bake it longer")
        tab.click("text=Save the note")
        tab.wait_for_selector("text=Your note is saved")
        assert tab.input_value("[name=note]") == "Bake it longer"
