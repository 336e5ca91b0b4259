"""Narrower and wider queries to offer. None is sent anywhere unless the user picks it."""

from collections import Counter
from collections.abc import Callable, Sequence

from agent.features.search.senses import spelled_stems
from agent.text.document import Document
from agent.text.query import Query
from agent.text.terms import is_stop_word

MAX_NARROWER = 4
MAX_WIDER = 3
OPENING = 1500  # characters; a page has named its subject by then


def narrower(
    query: Query, pages: Sequence[Document], idf: Callable[[str], float], language: str
) -> list[str]:
    """The query with a term that several of the pages behind its results have in common."""
    asked = spelled_stems(query.text, language)
    spellings: dict[str, str] = {}
    holders: Counter[str] = Counter()
    titled: Counter[str] = Counter()
    for page in pages:
        found = spelled_stems(f"{page.title} {page.text[:OPENING]}", language)
        spellings = found | spellings
        holders.update(term for term in found if term not in asked)
        titled.update(spelled_stems(page.title, language).keys())
    shared = [term for term, count in holders.items() if count > 1]
    shared.sort(key=lambda term: -(holders[term] + 2 * titled[term]) * idf(term))
    return [f"{query.text} {spellings[term]}" for term in shared[:MAX_NARROWER]]


def wider(query: Query, language: str) -> list[str]:
    """The query without its operators, or else without one of its words, last first."""
    if query.wanted and query.plain != query.text:
        return [query.plain]
    terms = [term for term in query.wanted if not is_stop_word(term.lower(), language)]
    shorter = (" ".join(terms[:i] + terms[i + 1 :]) for i in reversed(range(len(terms))))
    return [text for text in dict.fromkeys(shorter) if text][:MAX_WIDER]
