"""The profile pages in Chromium, used as a person would."""

from playwright.sync_api import expect

from tests.support.chromium import browser_for
from tests.support.pages import ALL, BAKING
from tests.support.product import PATIENCE


def test_correcting_and_sharing_a_profile(agent, product, playwright, web):
    def says(text):
        expect(page.locator("main")).to_contain_text(text, timeout=PATIENCE * 1000)
        page.wait_for_load_state()

    agent.learner.learn([article.observation() for article in ALL])
    with browser_for(playwright, product.start("--no-proxy"), web) as browser:
        page, complaints = browser.new_page(), []
        page.goto(product.sign_in_url)
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(product.ui("/profile"))
        page.locator(".treemap").get_by_text("Sourdough").click()
        page.get_by_label("Name").fill("Weekends")
        page.get_by_role("button", name="Rename").click()
        says("now called “Weekends”")
        page.get_by_role("button", name="Pin").click()
        says("is pinned")
        page.get_by_label(f"Choose {BAKING[0].title}").check()
        page.get_by_label("Where to move").select_option(label="Software agents")
        page.get_by_role("button", name="Move ticked pages").click()
        says("Moved to “Software agents”")
        page.get_by_role("button", name="Less like this").first.click()
        says("You will see less like “")
        page.get_by_label("Is the same as").select_option(label="Software agents")
        page.get_by_role("button", name="Merge").click()
        says("now one topic, “Weekends”. All of it is pinned.")
        page.get_by_role("button", name="Split").dblclick()
        says("Split into")
        assert sorted(t["experiences"] for t in product.json("profile")["topics"]) == [2, 3, 3, 4]

        page.get_by_text("Share or compare").click()
        page.get_by_label("Weekends").check()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        page.locator("[type=file]").set_input_files(download.value.path())
        page.get_by_role("button", name="Compare").click()
        says("What you share")
        assert page.locator("tbody td").all_inner_texts()[:2] == ["Weekends"] * 2
        assert complaints == []
