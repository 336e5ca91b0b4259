from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.base.errors import BadUsage
from agent.text.query import MAX_QUERY_LENGTH, parse

URL = "https://docs.a.example/guide/intro"


@pytest.mark.parametrize(
    ("query", "text", "admitted"),
    [
        ('"rye bread"', "Dark RYE-bread recipes", True),
        ('"rye bread"', "Bread made of rye", False),
        ("“rye bread”", "Bread made of rye", False),
        ('"rye bread', "Bread made of rye", False),
        ('"creme brulee"', "Crème brûlée", True),
        ('"图书馆"', "北京的图书馆很大", True),
        ('"c++"', "The C language", False),
        ("agents -travel", "Travel agents", False),
        ("agents -travel", "Agents for travellers", True),
        ('agents -"real estate"', "Real agents for an estate", True),
        ('agents -"real estate"', "Real estate agents", False),
        ('"किताब"', "एक किताब", True),
        ('"किताब"', "एक कातिब", False),
        ("multi-agent", "An agent", True),
        ("git push --force", "force", True),
        ("celsius -40", "At 40 below", True),
        ("x site:a.example", "", True),
        ("x SITE:https://www.A.example/guide", "", True),
        ("x site:a.example/blog", "", False),
        ("x site:.example", "", True),
        ("x site:cs.a.example", "", False),
        ("x site:b.example site:a.example", "", True),
        ("x -site:a.example", "", False),
    ],
)
def test_operators_are_obeyed(query, text, admitted):
    assert parse(query).admits(URL, text) is admitted


def test_engines_without_operators_get_the_wanted_words():
    assert parse('"rye bread" dark -quick site:a.example').plain == "rye bread dark"
    assert parse("site:a.example").plain == "a.example"


@pytest.mark.parametrize("typed", ["", " \t\n", '""', "-travel", "x" * (MAX_QUERY_LENGTH + 1)])
def test_a_query_without_a_subject_or_an_end_is_refused(typed):
    with pytest.raises(BadUsage):
        parse(typed)


@given(st.text(st.sampled_from('"- :/.*site\x00\ud800\n图a1')) | st.text())
def test_any_text_is_a_printable_query_or_a_plain_refusal(typed):
    with suppress(BadUsage):
        query = parse(typed)
        assert query.plain
        assert query.text.encode().decode() == query.text and "\n" not in query.text
        assert parse(query.text) == query


@pytest.mark.parametrize(
    ("typed", "path"),
    [
        ("site:a.example:8080", ":8080/"),
        ('site:"a.example"', "/"),
        ("site:a.example, rye", "/"),
        ("site:a.example/café", "/caf%C3%A9"),
        ("site:a.example/caf%C3%A9", "/café"),
        ("site:a.example/docs/", "/docs"),
    ],
)
def test_a_site_as_people_type_it_holds_its_pages(typed, path):
    assert parse(typed).admits(f"https://a.example{path}", "")
    assert not parse(typed).admits(f"https://b.example{path}", "")


def test_a_site_without_a_name_is_a_word():
    assert parse("site:.").wanted == ("site:.",)


def test_a_lone_letter_after_a_minus_is_a_flag():
    query = parse("git log -S -blame -c++")
    assert (query.wanted, query.unwanted) == (("git", "log", "-S"), ("blame", "c++"))
