from agent.features.search.refinements import narrower, wider
from agent.text.document import Document
from agent.text.query import parse
from tests.support.pages import BAKING


def test_narrower_queries_add_what_the_pages_read_share():
    pages = [Document(title=page.title, text=page.text) for page in BAKING]
    queries = narrower(parse("bread -quick"), pages, lambda term: 1.0, "en")
    assert queries[0] == "bread -quick sourdough"
    assert all(query.count("bread") == 1 for query in queries)


def test_wider_queries_drop_the_operators_and_then_words():
    assert wider(parse('"rye bread" site:a.example'), "en") == ["rye bread"]
    assert wider(parse("the rye bread"), "en") == ["rye", "bread"]
    assert wider(parse("rye"), "en") == []


def test_a_heading_that_every_page_has_is_no_narrower_query():
    text = "Name. Synopsis. Options. Environment. Works with GitHub."
    titles = ["git rebase - manual", "git bisect - manual", "git stash - manual"]
    pages = [Document(title=title, text=text) for title in titles]
    assert narrower(parse("github"), pages, lambda term: 1.0, "en") == ["github git"]
    assert narrower(parse("gitlab"), pages, lambda term: 1.0, "en") == []
