"""Narrower and wider queries to offer. None is sent anywhere unless the user picks it."""

from collections import Counter
from collections.abc import Callable, Sequence

from agent.profile.topics.phrases import is_telling
from agent.text.document import Document
from agent.text.query import Query
from agent.text.terms import is_stop_word, stem, words
from agent.text.titles import without_site_name

MAX_NARROWER = 4
MAX_WIDER = 3
OPENING = 1500  # characters; a page has named its subject by then


def narrower(
    query: Query, pages: Sequence[Document], idf: Callable[[str], float], language: str
) -> list[str]:
    """The query with a word from the titles of the pages read that mention all of it.

    A word in their text alone, such as a heading that every page of a manual has, is no subject.
    """
    asked = _spelled_stems(query.plain, language).keys()
    spellings: dict[str, str] = {}
    holders: Counter[str] = Counter()
    titled: Counter[str] = Counter()
    for page in pages:
        found = _spelled_stems(f"{page.title} {page.text[:OPENING]}", language)
        if asked <= found.keys():
            in_title = _spelled_stems(without_site_name(page.title, page.url), language)
            spellings = in_title | spellings
            holders.update(found.keys())
            titled.update(in_title.keys())
    typed = _spelled_stems(query.text, language)
    shared = [term for term in spellings if holders[term] > 1 and term not in typed]
    shared.sort(key=lambda term: -(holders[term] + 2 * titled[term]) * idf(term))
    return [f"{query.text} {spellings[term]}" for term in shared[:MAX_NARROWER]]


def wider(query: Query, language: str) -> list[str]:
    """The query without its operators, or else without one of its words, last first."""
    if query.wanted and query.plain != query.text:
        return [query.plain]
    terms = [term for term in query.wanted if not is_stop_word(term.lower(), language)]
    shorter = (" ".join(terms[:i] + terms[i + 1 :]) for i in reversed(range(len(terms))))
    return [text for text in dict.fromkeys(shorter) if text][:MAX_WIDER]


def _spelled_stems(text: str, language: str) -> dict[str, str]:
    """Each stem that says something of the subject, with the word in which it first appears."""
    spellings: dict[str, str] = {}
    for word in words(text):
        if is_telling(word, language):
            spellings.setdefault(stem(word, language), word)
    return spellings
