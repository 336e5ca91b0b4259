"""The search page in Chromium, against the running product."""

import threading
import time
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from agent.core.agent import Agent
from tests.support.chromium import browser_for
from tests.support.engines import ADDRESSES, AGENTS, answer, play
from tests.support.pages import AGENTS_RESULTS, BAKING, SOFTWARE
from tests.support.product import PATIENCE, Product, eventually, make_home
from tests.support.web import Reply, Web

ENGINES = ["duckduckgo", "keenable", "mwmbl"]
OWN_SENSE = [result[1:] for result in AGENTS_RESULTS if result[0] == "software"]
OTHER_SENSES = [result[1:] for result in AGENTS_RESULTS if result[0] != "software"]
PINNED = ("https://pinned.example/agents", "Secret agents", "The best films about spies.")
LOWERED = ("https://lowered.example/ai", "AI agents", "Autonomous software agents that plan.")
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
        # With its own address, an engine is not paced.
        addresses = {f"engines.{name}.url": ADDRESSES[name] for name in ENGINES}
        product.configure({"search.engines": ENGINES, **addresses})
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


def after(seconds, name, results):
    return lambda asked: (time.sleep(seconds), answer(name, results))[1]


def hrefs(tab):
    return tab.locator(SHOWN).filter(visible=True).evaluate_all("all => all.map(a => a.href)")


def from_api(desk, query):
    with desk.product.api() as api:
        return [each["url"] for each in api.get(f"/api/search?q={query}").json()["results"]]


@pytest.fixture
def ruled(desk):
    desk.product.run("sites", "pin", "pinned.example")
    desk.product.run("sites", "lower", "lowered.example")
    yield
    desk.product.run("sites", "clear", "pinned.example", "lowered.example")


@pytest.mark.parametrize(
    ("query", "delays"),
    [("agents.", (0, 0.2, 0.4)), ("agents..", (0, 1.5, 0.7)), ("agents...", (1.5, 0, 0.25))],
)
def test_the_final_order_is_the_apis_however_the_answers_are_spaced(
    desk, tab, ruled, query, delays
):
    lists = {
        "duckduckgo": [LOWERED, *OTHER_SENSES],
        "keenable": [*OWN_SENSE, PINNED],
        "mwmbl": AGENTS,
    }
    play(desk.web, **{n: after(d, n, lists[n]) for n, d in zip(lists, delays, strict=True)})
    tab.goto(desk.product.ui(f"/search?q={query}"))
    tab.wait_for_selector("#results .draft", state="detached")
    final = hrefs(tab)
    assert final == from_api(desk, query)
    assert (final[0], final[-1]) == (PINNED[0], LOWERED[0])
    assert set(final[1:-1]) == {url for url, _, _ in OWN_SENSE}
    assert not tab.locator("#better").is_visible()


@pytest.mark.parametrize(
    ("width", "query", "use"),
    [
        (1280, "Agents", lambda tab: tab.mouse.move(300, 400)),
        (360, "AGENTS", lambda tab: tab.keyboard.press("Shift")),
        (1280, "aGents", lambda tab: tab.mouse.wheel(0, 5)),
    ],
    ids=["pointing", "typing", "scrolling"],
)
def test_nothing_moves_under_the_user_and_the_better_order_is_offered(
    desk, tab, ruled, width, query, use
):
    released = threading.Event()
    late = answer("keenable", [*OWN_SENSE, PINNED])
    play(
        desk.web,
        duckduckgo=[LOWERED, *OTHER_SENSES],
        keenable=lambda asked: (released.wait(PATIENCE), late)[1],
    )
    tab.set_viewport_size({"width": width, "height": 800})
    tab.goto(desk.product.ui(f"/search?q={query}"), wait_until="commit")
    tab.wait_for_selector(SHOWN)
    tab.evaluate("onpointermove = onkeydown = onwheel = () => { window.used = true }; 0")
    use(tab)
    eventually(lambda: tab.evaluate("window.used"))
    early = tab.evaluate(PLACES)
    assert not tab.locator(COMPLETE).count()
    released.set()
    tab.wait_for_selector("#better")
    held = tab.evaluate(PLACES)
    assert held[: len(early)] == early and len(held) > len(early)
    assert hrefs(tab)[-1] == LOWERED[0]
    assert not tab.locator(".waiting").is_visible()
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    tab.click("#better")
    assert hrefs(tab) == from_api(desk, query)


def test_a_small_index_is_not_shown_ahead_of_the_general_engine(desk, tab):
    junk = ("https://junk.example/agents", "Agents of change", "A sermon about agents.")
    play(desk.web, duckduckgo=after(0.3, "duckduckgo", AGENTS), mwmbl=[junk])
    assert "<template>" not in tab.goto(desk.product.ui("/search?q=agentS")).text()


def test_the_slider_folds_and_unfolds_in_place(desk, tab):
    tab.goto(desk.product.ui("/search?q=agents"))
    assert tab.locator(SHOWN).count() in range(1, len(AGENTS))
    asked = len(desk.web.asked)
    tab.focus("#threshold")
    tab.keyboard.press("Home")
    tab.wait_for_selector(f"{SHOWN} >> nth=7")
    tab.keyboard.press("End")
    tab.wait_for_selector("text=8 results that may not fit")
    assert tab.url == desk.product.ui("/search?q=agents&threshold=1")
    assert tab.evaluate("document.activeElement.labels[0].innerText") == "Show only the best"
    assert len([each for each in desk.web.asked[asked:] if "agents" in each.url]) == 0


def test_the_slider_keeps_the_focus_while_loading_and_a_reload_asks_again(desk, tab):
    released = threading.Event()
    play(
        desk.web, duckduckgo=AGENTS, mwmbl=lambda _: (released.wait(PATIENCE), Reply(status=500))[1]
    )
    before = len(desk.web.asked_of("api.mwmbl.org"))
    tab.goto(desk.product.ui("/search?q=AGents"), wait_until="commit")
    tab.wait_for_selector(SHOWN)
    tab.press("#threshold", "Home")
    released.set()
    tab.wait_for_url("**threshold=0")
    assert tab.evaluate("document.activeElement.id") == "threshold"
    assert tab.locator(SHOWN).count() == len(AGENTS)
    assert len(desk.web.asked_of("api.mwmbl.org")) == before + 1
    tab.reload()
    assert len(desk.web.asked_of("api.mwmbl.org")) == before + 2


def test_the_next_query_is_ranked_as_the_controls_show(desk, tab):
    tab.goto(desk.product.ui("/search?q=agents&topic=off"))
    tab.select_option("select[name=topic]", "")
    tab.wait_for_selector("text=ranked by your reading")
    tab.fill("[type=search]", "software")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    assert tab.url == desk.product.ui("/search?q=software")


def test_enter_gives_a_typed_site_the_rule_that_is_chosen(desk, tab):
    tab.goto(desk.product.ui("/search"))
    tab.get_by_label("Rule", exact=True).select_option("lower")
    tab.get_by_label("Site", exact=True).fill("spam.example")
    tab.keyboard.press("Enter")
    tab.get_by_text("Lowered spam.example.").wait_for()
    tab.get_by_role("button", name="Clear the rule for spam.example").click()
    tab.get_by_text("No rule now for spam.example.").wait_for()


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


def test_the_first_web_result_is_in_the_top_third_of_a_laptop_screen(desk, tab):
    tab.set_viewport_size({"width": 1366, "height": 768})
    hosts = set()
    tab.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    tab.goto(desk.product.ui("/search?q=agents"))
    assert tab.locator(".read li").count()
    title = tab.locator(SHOWN).first.bounding_box()
    assert title["y"] + title["height"] <= 768 / 3
    assert hosts == {desk.product.home.ui_host}


def test_the_menu_gives_the_focus_back(desk, tab):
    tab.goto(desk.product.ui("/search?q=agents&threshold=0"))
    focused = "document.activeElement.closest('.result')?.querySelector('summary:focus')?.ariaLabel"
    menu = tab.locator(".actions > summary").nth(2)
    name = menu.get_attribute("aria-label")
    menu.focus()
    for key in ("Enter", "Tab", "Escape"):
        tab.keyboard.press(key)
    assert tab.evaluate(focused) == name
    for notice in ("Lowered", "No rule now"):
        tab.keyboard.press("Enter")
        tab.locator(".actions[open]").get_by_role("button", name="Lower").press("Enter")
        tab.wait_for_selector(f"#said >> text={notice}")
        assert tab.evaluate(focused) == name


def test_a_bang_typed_in_the_box_leaves_without_a_trace_of_us(desk, tab):
    address = "https://github.com/search?q=a%26b"
    desk.web[address] = "<title>Arrived</title>"
    tab.goto(desk.product.ui("/search"))
    tab.fill("[name=q]", "a&b !gh")
    tab.keyboard.press("Enter")
    tab.wait_for_url(address)
    assert [each.headers["Referer"] for each in desk.web.asked if each.url == address] == [None]
    tab.go_back()
    assert tab.url == desk.product.ui("/search")


def test_the_box_completes_by_keyboard_and_no_keystroke_leaves(desk, tab):
    tab.goto(desk.product.ui("/"))
    asked = len(desk.web.asked)
    tab.locator("[name=q]").press_sequentially("sourd")
    first = tab.get_by_role("option", name="sourdough", exact=True)
    first.wait_for()
    tab.wait_for_load_state("networkidle")
    tab.keyboard.press("ArrowDown")
    assert tab.input_value("[name=q]") == "sourdough"
    tab.keyboard.press("Escape")
    assert tab.input_value("[name=q]") == "sourd" and not first.is_visible()
    assert not [each for each in desk.web.asked[asked:] if "sou" in each.url]
    tab.keyboard.type("o")
    first.click()
    tab.wait_for_url(desk.product.ui("/search?q=sourdough"))


def test_a_missing_key_leads_to_its_field(desk, tab):
    tab.goto(desk.product.ui("/search?q=agents&also=brave"))
    tab.get_by_role("link", name="Open Settings").click()
    tab.wait_for_selector("[name='engines.brave.key']")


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
