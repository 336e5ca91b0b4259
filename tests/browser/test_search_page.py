"""The search page in Chromium, against the running product."""

import threading
from types import SimpleNamespace

import pytest

from agent.service.agent import Agent
from tests.support.chromium import browser_for
from tests.support.engines import AGENTS, answer, play
from tests.support.pages import BAKING, SOFTWARE
from tests.support.product import PATIENCE, Product, eventually, make_home
from tests.support.web import Web

SHOWN = "#results .target"
COMPLETE = ".summary[role=status]"
PLACES = """() => [...document.querySelectorAll('#results .target, .read a, #threshold')]
    .map(e => [e.href, e.getBoundingClientRect().x, e.getBoundingClientRect().y + scrollY])"""


@pytest.fixture(scope="module")
def desk(tmp_path_factory, playwright, describer):
    folder = tmp_path_factory.mktemp("search")
    web = Web(folder)
    home = make_home(folder / "home", web)
    agent = Agent(home, describer=describer)
    agent.learner.learn([article.observation() for article in SOFTWARE + BAKING])
    agent.store.close()
    with Product(home) as product:
        product.start("--no-proxy")
        with browser_for(playwright, product, web) as browser:
            browser.new_page().goto(product.sign_in_url)
            yield SimpleNamespace(web=web, product=product, browser=browser)
    web.close()


@pytest.fixture
def tab(desk):
    play(desk.web, duckduckgo=AGENTS)
    tab, faults = desk.browser.new_page(), []
    tab.on("pageerror", lambda error: faults.append(error))
    yield tab
    tab.close()
    assert not faults


@pytest.mark.parametrize(("width", "query"), [(1280, "Agents"), (360, "AGENTS")])
def test_results_appear_as_engines_answer_and_then_stay_put(desk, tab, width, query):
    released = threading.Event()
    late = [(page.url, page.title, page.text) for page in SOFTWARE]
    play(
        desk.web,
        duckduckgo=AGENTS,
        keenable=lambda asked: (released.wait(PATIENCE), answer("keenable", late))[1],
    )
    tab.set_viewport_size({"width": width, "height": 800})
    tab.goto(desk.product.ui(f"/search?q={query}"), wait_until="commit")
    tab.wait_for_selector(SHOWN)
    early = tab.evaluate(PLACES)
    assert not tab.locator(COMPLETE).count()
    released.set()
    tab.wait_for_load_state()
    final = tab.evaluate(PLACES)
    assert final[: len(early)] == early and len(final) > len(early)
    assert not tab.locator(".waiting").is_visible()
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_slider_folds_and_unfolds_in_place(desk, tab):
    tab.goto(desk.product.ui("/search?q=agents"))
    assert tab.locator(SHOWN).count() in range(1, len(AGENTS))
    asked = len(desk.web.asked)
    tab.focus("#threshold")
    tab.keyboard.press("Home")
    tab.wait_for_selector(f"{SHOWN} >> nth=7")
    tab.keyboard.press("End")
    tab.wait_for_selector("text=8 results below your threshold")
    assert "threshold=1" in tab.url
    assert len([each for each in desk.web.asked[asked:] if "agents" in each.url]) == 0


def test_the_next_query_is_ranked_as_the_controls_show(desk, tab):
    tab.goto(desk.product.ui("/search?q=agents&topic=off"))
    tab.select_option("select[name=topic]", "")
    tab.wait_for_selector("text=ranked by your reading")
    tab.fill("[type=search]", "software")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    assert tab.url == desk.product.ui("/search?q=software")


def test_a_typed_site_gets_only_the_rule_that_is_pressed(desk, tab):
    tab.goto(desk.product.ui("/search"))
    sent = []
    tab.on("request", lambda request: request.method == "POST" and sent.append(request.post_data))
    tab.get_by_label("Site", exact=True).fill("spam.example")
    tab.keyboard.press("Enter")
    tab.get_by_role("button", name="Block").click()
    tab.wait_for_selector("text=Blocked spam.example.")
    assert sent == ["site=spam.example&rule=block"]


def test_the_count_of_folded_results_reveals_them(desk, tab):
    tab.goto(desk.product.ui("/search?q=agents"))
    assert not tab.locator("#folded .target").first.is_visible()
    tab.click("text=folded away")
    tab.wait_for_selector("#folded .target")


def test_the_keyboard_opens_the_exact_address_and_the_click_is_counted(desk, tab):
    tab.goto(desk.product.ui("/search?q=agents&threshold=0"))
    tab.keyboard.press("/")
    assert tab.evaluate("document.activeElement.name") == "q"
    tab.focus(".tabs a")
    address = tab.locator(SHOWN).nth(1).get_attribute("href")
    desk.web[address] = "<title>Arrived</title>"
    for key in ("j", "j", "j", "k", "Enter"):
        tab.keyboard.press(key)
    tab.wait_for_url(address)
    assert [each.headers["Referer"] for each in desk.web.asked if each.url == address] == [None]
    assert eventually(lambda: desk.product.sql("SELECT rank FROM clicks")) == [(2,)]


def test_it_works_without_javascript(desk, playwright):
    play(desk.web, duckduckgo=AGENTS)
    with browser_for(playwright, desk.product, desk.web, java_script_enabled=False) as browser:
        tab = browser.new_page()
        tab.goto(desk.product.sign_in_url)
        tab.goto(desk.product.ui("/search"))
        tab.fill("[name=q]", "agents")
        tab.keyboard.press("Enter")
        tab.click(".fold > summary")
        tab.wait_for_selector("#folded .target")
        tab.select_option("select[name=topic]", "off")
        tab.click("#controls button")
        tab.wait_for_selector("text=without your profile")
        assert tab.locator(SHOWN).all_inner_texts() == [title for _, title, _ in AGENTS]
