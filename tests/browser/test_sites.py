"""Rules and lists, in the browser and by the command."""

from playwright.sync_api import expect

from tests.support.web import Reply


def test_rules_and_lists_can_be_set_from_the_keyboard(web, product, browser):
    tab = browser.new_page()
    tab.goto(product.sign_in_url)
    tab.goto(product.ui("/search"))
    tab.get_by_label("Site", exact=True).fill("amazon")
    tab.keyboard.press("Enter")
    expect(tab.get_by_label("amazon.com")).to_be_focused()
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("Blocked amazon.com.")).to_be_visible()
    assert tab.url == product.ui("/search") and product.json("sites") == {"amazon.com": "block"}
    assert "amazon.com?" in product.run("settings", "privacy.never", "amazon", status=2).stderr

    tab.goto(product.ui("/sites"))
    tab.get_by_label("A list’s address").fill(address := "https://lists.example/spam.txt")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("alert")).to_contain_text("answered 404")
    web[address] = Reply("spam.example\n<b>nonsense</b>")
    tab.get_by_role("button", name="Subscribe").click()
    tab.get_by_text("1 line cannot be honoured", exact=True).click()
    expect(tab.get_by_text("<b>nonsense</b>")).to_be_visible()
    assert "2  <b>nonsense</b>" in product.run("sites", "lists", "1").stdout
    assert product.json("sites", "check", "www.spam.example")["rule"] == "block"
