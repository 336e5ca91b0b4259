from contextlib import suppress
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.base.errors import BadUsage
from agent.base.home import Home
from agent.base.observation import Observation
from agent.core.agent import Agent
from agent.features.reading import history
from agent.text.query import parse
from tests.support.pages import ALL, ASTRONOMY, BAKING, BREAD, TRAVEL

AT = 1_700_000_000
LIBRARY, MAP = "https://zh.example/a", "https://zh.example/b"


@pytest.fixture(scope="module")
def reader(tmp_path_factory, describer):
    agent = Agent(Home(tmp_path_factory.mktemp("home")), describer=describer)
    agent.learner.learn(
        [
            *(article.observation(AT) for article in ALL),
            Observation(LIBRARY, AT, "北京", "我今天去了图书馆看书"),
            Observation(MAP, AT + 9, "上海", "这是一张地图"),
            Observation("https://no.example/", AT, "Nebula", "A nebula", rating=-1),
        ]
    )
    yield agent
    agent.store.close()


def urls(agent, query):
    return [page["url"] for page in history.search(agent, query)["results"]]


def test_a_page_is_found_by_any_form_of_a_word_in_its_text(reader):
    page = history.search(reader, "ferry")["results"][0]
    assert (page["url"], page["match"]) == (TRAVEL[1].url, "words")
    assert page["read_at"] == "2023-11-14T22:13:20Z"
    assert "Ferries" in page["snippet"] and page["topic"]


def test_the_excerpt_is_the_passage_that_matched(reader):
    snippet = history.search(reader, "gummy")["results"][0]["snippet"]
    assert snippet.startswith("…") and snippet.endswith("gummy.")


def test_a_page_is_found_by_its_meaning_alone(reader):
    pages = history.search(reader, "vacation")["results"]
    assert {page.url for page in TRAVEL} >= {page["url"] for page in pages} != set()
    assert {page["match"] for page in pages} == {"meaning"}
    assert urls(reader, "tax return") == []


def test_chinese_words_are_found_inside_sentences(reader):
    assert urls(reader, "图书馆") == [LIBRARY]


def test_operators_are_obeyed(reader):
    assert urls(reader, '"rice flour"') == [BAKING[1].url]
    assert urls(reader, "sourdough -rye -gluten") == [BAKING[1].url]
    assert urls(reader, "sourdough site:flour.example") == [BAKING[2].url]
    assert urls(reader, "site:zh.example") == [MAP, LIBRARY]


def test_a_search_can_stay_within_a_topic(reader):
    [bread] = history.find(reader, parse("gummy"), 1).pages
    found = history.find(reader, parse("keeps"), 10, bread.topic_id).pages
    assert {page.url for page in found} == {BAKING[0].url, BAKING[1].url}


def test_a_disliked_page_is_not_reading(reader):
    assert {page.url for page in ASTRONOMY} >= set(urls(reader, "nebula")) != set()


PIECES = ['"', "AND", "OR", "NOT", "NEAR(", ")", "*", "^", "title:", "-", " ", "\0", "'", "{", "é"]


@given(st.lists(st.sampled_from([*PIECES, "bread", "site:%", "\ud800"])).map("".join))
def test_no_query_is_taken_for_index_syntax(reader, query):
    with suppress(BadUsage):
        assert set(urls(reader, query)) <= {LIBRARY, MAP, *(page.url for page in ALL)}


def test_a_sign_is_part_of_its_word(agent):
    titles = {"plus": "C++ templates", "sharp": "C# templates", "plain": "Templates in C"}
    agent.learner.learn(
        [Observation(f"https://{name}.example/", AT, title) for name, title in titles.items()]
    )
    assert urls(agent, "c++") == ["https://plus.example/"]
    assert urls(agent, "C# templates") == ["https://sharp.example/"]
    assert set(urls(agent, "templates -c++")) == {
        "https://sharp.example/",
        "https://plain.example/",
    }


@pytest.mark.parametrize(
    "query",
    ["site:b.example/docs", "rye site:b.example/docs", "rye -site:b.example/blog", '"rye loaf"'],
)
def test_an_operator_finds_its_page_behind_many_that_it_rules_out(agent, query):
    wanted = Observation("https://b.example/docs/1", AT, "Notes", "How a rye loaf is made at home")
    others = (
        Observation(f"https://b.example/blog/{n}", AT + n + 1, "Rye loafs") for n in range(50)
    )
    agent.learner.record([wanted, *others])
    assert urls(agent, query) == [wanted.url]


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        *((normalize("NFD", word), word) for word in ("김치찌개", "ガイド", "новый", "brûlée")),
        ("ガイド", normalize("NFD", "ガイド")),
        ("work\ufb02ow", "workflow"),
        ("Ver\u00adsicherung", "Versicherung"),
        ("ＮＨＫ", "nhk"),
        ("ｶﾞｲﾄﾞ", "ガイド"),
        ("İzmir", "İzmir"),
    ],
)
def test_a_word_is_found_and_shown_however_it_was_encoded(agent, written, typed):
    agent.learner.record([Observation(MAP, AT, "Notes", f"{'İki ' * 300}{written} {'x ' * 300}")])
    [page] = history.search(agent, f'"{typed}"')["results"]
    assert normalize("NFC", typed).lower() in page["snippet"].lower()


def test_a_foreign_query_does_not_find_every_page_in_its_language(agent):
    agent.learner.learn(article.observation() for article in BREAD)
    assert urls(agent, "wenn man die Steuer nicht zahlen kann und muss") == []
    assert urls(agent, "Roggenmehl") == [BREAD[0].url]


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        ("GitHub", [1, 0, 2]),
        ("www.github.com", [1, 0]),
        ("https://github.com/acme/rocket/?utm_source=x", [0]),
        ("rocket parsers on github.com", [0, 1, 2, 3]),
        ("github -parser", [1]),
        ("github site:lab.example", []),
    ],
)
def test_a_page_is_found_by_its_site_or_address(agent, query, numbers):
    pages = [
        Observation("https://github.com/acme/rocket", AT, "A faster parser"),
        Observation("https://github.com/acme/rockets", AT + 99, "Retries"),
        Observation("https://githubs.example/", AT, "Parser"),
        Observation("https://lab.example/", AT, "Parser"),
    ]
    agent.learner.record(pages)
    assert urls(agent, query) == [pages[number].url for number in numbers]


@pytest.mark.parametrize(
    ("written", "typed"),
    [("Straße", "strasse"), ("Strasse", "Straße"), ("Schlossstraße", "schlossstrasse")],
)
def test_sharp_s_is_double_s(agent, written, typed):
    agent.learner.record([Observation(MAP, AT, "Notes", f"{'x ' * 300}{written} {'x ' * 300}")])
    [page] = history.search(agent, typed)["results"]
    assert written in page["snippet"]
