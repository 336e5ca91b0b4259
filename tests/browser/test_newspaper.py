"""The newspaper and look-ahead in Chromium, through the running product."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.chromium import browser_for
from tests.support.feeds import (
    BAKING_NEWS,
    OTHER_NEWS,
    SKY_NEWS,
    links_page,
    publish_feeds,
    readings_with_habits,
    rss,
)
from tests.support.pages import Article, publish
from tests.support.product import PATIENCE, Product, eventually, make_home
from tests.support.web import Reply, Web

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def world(tmp_path_factory, playwright, describer):
    folder = tmp_path_factory.mktemp("newspaper")
    web = Web(folder)
    publish(web, [*BAKING_NEWS, *SKY_NEWS, *OTHER_NEWS])
    with Product(make_home(folder / "home", web)) as product:
        product.configure({"newspaper.items": 8})
        product.start()
        product.read(article.line(at) for article, at in readings_with_habits())
        for url in publish_feeds(web):
            product.run("feeds", "add", url)
        with browser_for(playwright, product, web) as browser:
            page = browser.new_page()
            # Only previews are opened, so that no test loses items when the clock ends an edition.
            page.goto(product.ui(f"/sources?token={product.home.token}"))
            yield SimpleNamespace(web=web, product=product, page=page)
    web.close()


def sources_shown(page):
    page.wait_for_load_state()
    return [line.split(" · ")[0] for line in page.locator(".byline").all_text_contents()]


def test_the_morning_and_evening_editions_differ_as_the_habits_say(world):
    page = world.page
    page.goto(world.product.ui("/?hour=13"))
    for edition, usual in (("Morning", "The Crumb"), ("Evening", "Night Sky Notes")):
        page.get_by_role("link", name=edition, exact=True).click()
        expect(page.locator("h1")).to_have_text(f"The {edition.lower()} edition")
        assert sources_shown(page)[:4] == [usual] * 4
        assert sources_shown(page)[-1] == "The Gazette"
    printed = world.product.json("suggest", "--hour", 21)
    titles = [item["title"] for section in printed["sections"] for item in section["items"]]
    assert page.locator(".story h3").all_text_contents() == titles


def test_look_ahead_finds_a_relevant_page_two_links_away(world):
    web, page, prize = world.web, world.page, SKY_NEWS[2]
    start, hub = "https://portal.example/", "https://portal.example/science"
    dull = {article.url: article.title for article in OTHER_NEWS}
    web[start] = links_page("Portal", dull | {hub: "Science", f"{start}logout": "Sign out"})
    web[hub] = links_page("Science", {prize.url: "Read on"})
    page.goto(world.product.ui(f"/look-ahead?url={start}"))
    assert not web.asked_of("portal.example")
    page.get_by_role("button", name="Look ahead").click()
    expect(page.get_by_role("button", name="Look again")).to_be_visible()
    expect(page.locator("ol li").first).to_contain_text(prize.title)
    expect(page.locator("ol li").first).to_contain_text("2 links away, by way of Science")
    asked = {asked.url for asked in web.asked_of("portal.example")}
    assert asked == {start, hub, f"{start}robots.txt"}
    assert prize.url in world.product.run("look-ahead", start).stdout


def test_a_topic_is_muted_for_the_morning_from_its_page(world):
    page = world.page
    page.goto(world.product.ui("/?hour=7"))
    page.locator(".desk h2 a").first.click()
    topic_page = page.url
    expect(page.locator(".cycle").first).to_contain_text("mostly from 7:00 to 8:00")
    page.select_option("[name=start]", "6")
    page.locator("form[action*=quiet] button").first.click()
    expect(page.get_by_role("status")).to_contain_text("from 6:00 to 17:00")
    page.goto(world.product.ui("/?hour=7"))
    assert "The Crumb" not in sources_shown(page)
    page.goto(topic_page)
    page.locator("[formaction$='/end']").click()
    expect(page.get_by_role("status")).to_contain_text("at any hour")


def test_rating_and_opening_items_teach_the_profile(world):
    page, product = world.page, world.product
    page.goto(product.ui("/?hour=21"))
    last = page.locator(".story").last
    disliked = last.locator("h3").text_content()
    last.get_by_text("Less like this").click()
    expect(last.get_by_text("Less like this")).to_have_attribute("aria-pressed", "true")
    assert product.sql("SELECT title FROM experiences WHERE rating < 0") == [(disliked,)]
    page.reload()
    assert disliked not in page.locator(".story h3").all_text_contents()
    page.locator(".story h3 a").first.click()
    eventually(lambda: product.sql("SELECT id FROM experiences WHERE successes > 0"))


def test_a_feed_shows_its_status_and_its_words_stay_words(world):
    page, name = world.page, "<img src=x> [bold]\u202eDaily"
    world.web["https://odd.example/feed"] = rss(
        [Article("odd.example", "One", "")], f"a < b {name}"
    )
    page.goto(world.product.ui("/sources"))
    for address, notice in (("odd.example/feed", "Added"), ("gone.example/feed", "404 Not Found")):
        page.fill("[name=address]", address)
        page.get_by_role("button", name="Add").click()
        expect(page.locator(".notice")).to_contain_text(notice)
    world.web["https://odd.example/feed"] = Reply(status=404)
    world.product.run("feeds", "check")
    page.reload()
    expect(page.locator(".list form").first).to_contain_text("failing")
    expect(page.locator(".list")).not_to_contain_text("gone.example")
    assert page.locator("main img").count() == 0
    listed = world.product.run("feeds").stdout
    assert ("a < b" in listed, "\u202e" in listed, "404" in listed) == (True, False, True)
