import time

import pytest
from bs4 import BeautifulSoup

from agent.base.observation import Observation
from agent.features.reading import timeline
from profile_store.records import DAY
from tests.support.pages import BAKING, SOFTWARE

NOON = time.mktime((2026, 3, 10, 12, 0, 0, 0, 0, -1))
GUIDE = Observation(
    "https://guide.example/rye?a=1&b=2",
    NOON,
    "Rye <b>guide</b>",
    "## Feeding\n\nFeed the starter <img src=//evil.example/x> daily.\n\n"
    "    if hungry:\n        feed()\n\n- flour\n- water",
)


@pytest.fixture
def show(ui):
    return lambda address: BeautifulSoup(ui.get(address).text, "lxml")


def titles(within):
    return [link.text for link in within.select(".target")]


def test_the_timeline_is_by_day_and_sitting(agent, show):
    times = (NOON - DAY, NOON - 3 * 3600, NOON - 600, NOON)
    agent.learner.learn(a.observation(at) for a, at in zip(SOFTWARE, times, strict=True))
    page = show("/reading")
    assert [day.text for day in page.select(".day")] == [
        "Tuesday 10 March 2026",
        "Monday 9 March 2026",
    ]
    sittings = page.select(".sitting")
    assert [each.h3.text for each in sittings] == ["11:50–12:00", "09:00", "12:00"]
    assert titles(sittings[0]) == [SOFTWARE[3].title, SOFTWARE[2].title]


def test_earlier_pages_of_the_timeline_skip_and_repeat_nothing(agent, show, monkeypatch):
    monkeypatch.setattr(timeline, "VISITS_AT_ONCE", 3)
    read = SOFTWARE + BAKING
    agent.learner.learn(a.observation(NOON - n // 2 * 100) for n, a in enumerate(read))
    page, listed = show("/reading"), []
    while earlier := page.find("a", string="Earlier"):
        listed += titles(page)
        page = show(earlier["href"])
    assert sorted(listed + titles(page)) == sorted(each.title for each in read)


def test_the_timeline_and_the_search_keep_to_a_topic(agent, show):
    agent.learner.learn(each.observation(NOON) for each in SOFTWARE + BAKING)
    chip = show("/reading?q=gummy").select_one(".match .chip")
    assert set(titles(show(chip["href"].replace("gummy", "")))) == {each.title for each in BAKING}
    assert not set(titles(show(chip["href"].replace("gummy", "agents")))) - {
        a.title for a in BAKING
    }


def test_the_reader_sets_the_text_marks_the_query_and_loads_nothing(agent, show):
    agent.learner.learn([GUIDE])
    page = show(show("/reading?q=starters").find("a", string="Stored text")["href"])
    prose = page.select_one(".prose")
    assert [each.name for each in prose.find_all(recursive=False)] == ["h2", "p", "pre", "ul"]
    assert (page.h1.text, prose.pre.text) == (GUIDE.title, "if hungry:\n    feed()")
    assert [each.text for each in prose.select("mark")] == ["starter"]
    assert not page.select("main img, main b")
    assert "Erase 1 page" in show(page.select_one("a.danger")["href"]).text


def test_a_note_is_kept_through_another_reading_and_shown_by_the_command(agent, ui, product):
    agent.learner.learn([GUIDE])
    ui.post("/reading/note", data={"url": GUIDE.url, "note": "Try it\r\nat 24 °C"})
    agent.learner.learn([Observation(GUIDE.url, NOON + DAY, "Rye", "A new text.")])
    shown = product.json("show", "guide.example/rye?a=1&b=2")
    assert (shown["note"], shown["text"]) == ("Try it\nat 24 °C", "A new text.")
    assert len(shown["visits"]) == 2
    assert "Your note: Try it" in product.run("show", GUIDE.url).stdout
    assert "No page is stored" in product.run("show", "https://none.example/", status=1).stderr


@pytest.mark.parametrize("params", ["q=-a", "topic=99", "before=soon"])
def test_a_bad_request_keeps_the_page_and_says_why(ui, params):
    answer = ui.get(f"/reading?{params}")
    assert answer.status_code == 400
    assert BeautifulSoup(answer.text, "lxml").select("#ask ~ #found .notice.bad")


@pytest.mark.parametrize("typed", ["startr", "start", "feed+starter+in+march"])
def test_what_matched_is_marked_and_linked_to(agent, show, typed):
    agent.learner.learn([GUIDE])
    agent.now = lambda: NOON + DAY
    [match] = show(f"/reading?q={typed}").select(".match")
    reader = show(match.find("a", string="Stored text")["href"])
    assert "starter" in [each.text for each in match.select("mark")]
    assert "starter" in [each.text for each in reader.select(".prose mark")]
    assert match.select_one(".target")["href"].startswith(f"{GUIDE.url}#:~:text=")


def test_a_time_is_explained_and_can_be_taken_as_words(agent, show):
    agent.learner.learn([Observation("https://a.example/", NOON, "Yesterday", "A song of 1965.")])
    page = show("/reading?q=yesterday")
    assert "“yesterday” means pages opened on" in page.select_one("#time").text
    assert titles(page) == []
    page = show(page.find("a", string="Take it as words")["href"])
    assert (titles(page), page.select("#time")) == (["Yesterday"], [])


def test_a_snippet_has_no_marks_of_layout(agent, show):
    agent.learner.learn([Observation(GUIDE.url, NOON, "Rye", "## Mix\n\n- flour\n- C# water")])
    assert show("/reading?q=mix").select_one(".match p").text == "Mix flour C# water"
