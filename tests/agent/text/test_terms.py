import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.text.document import Document
from agent.text.terms import MAX_TERMS, language_of, weighted_terms, words
from agent.text.titles import without_site_name


def test_position_and_style_add_weight():
    text = f"opening {'filler ' * 100} plain bold title"
    terms = weighted_terms(Document(title="title", text=text, emphasis="bold"))
    assert terms["titl"] > terms["bold"] > terms["open"] > terms["plain"]


def test_function_words_go_and_subjects_stay():
    terms = weighted_terms(Document(text="The computers of our research"))
    assert set(terms) == {"comput", "research"}


@pytest.mark.parametrize(
    ("document", "language", "term"),
    [
        (Document(text="Die Häuser sind nicht mit der Bahn zu erreichen"), "de", "haus"),
        (Document(text="Las canciones que se cantan en el norte", language="en"), "es", "cancion"),
        (Document(title="Häuser", language="de"), "de", "haus"),
        (Document(title="Die hard houses"), "en", "hous"),
        (Document(title="图书馆的地图"), "zh", "图书"),
        (Document(title="東京のラーメン"), "ja", "東京"),
        (Document(title="हिन्दी भाषा", language="hi"), "hi", "हिन्दी"),
    ],
)
def test_words_are_stemmed_in_the_language_of_the_page(document, language, term):
    assert language_of(document) == language
    assert term in weighted_terms(document, language)


def test_scripts_mix_within_a_word():
    assert words("Ｐｙｔｈｏｎ教程 snake_case") == ["python", "教程", "snake", "case"]


@given(st.text(), st.sampled_from(["en", "de", "ru", "ar", "fi", "ro", "hu", "xx"]))
def test_any_text_gives_terms_that_can_be_stored(text, language):
    terms = weighted_terms(Document(text=text), language)
    assert len(terms) <= MAX_TERMS
    assert " ".join(terms).split() == list(terms)
    assert all(weight >= 1 for weight in terms.values())


def test_stemming_does_not_load_scikit_learn():
    code = (
        "import sys; from agent.text.terms import stem;"
        "print(stem('running', 'en'), 'sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "run False\n"


@pytest.mark.parametrize(
    ("title", "url", "kept"),
    [
        ("Rye bread – The New York Times", "https://www.thenewyorktimes.example/", "Rye bread"),
        ("Show: a tiny compiler | Hacker News", "https://news.example/", "Show: a tiny compiler"),
        ("Rye | How to bake it well at home", "https://a.example/", None),
        ("Paris - Roubaix", "https://cycling.example/", None),
        ("Wikipedia", "https://wikipedia.org/", None),
    ],
)
def test_a_title_loses_only_the_name_of_its_site(title, url, kept):
    assert without_site_name(title, url) == (kept or title)
