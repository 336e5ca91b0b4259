"""Tells a link that says what it leads to from a label, such as "jobs", "Next" or "35 comments".

A label can be very like the profile and still promise nothing, since it names a part of a site
and no subject.
"""

from collections import Counter
from collections.abc import Sequence
from urllib.parse import parse_qsl, unquote

from agent.base.addresses import path_of, site_of
from agent.text.document import Document
from agent.text.terms import is_stop_word, stem, words

CLUES_NEEDED = 2
TEMPLATE_TARGETS = 3  # A text that leads to this many different pages describes none of them.

# Any site may use these for its own parts, so like function words they are no clue to a subject.
_SITE_WORDS = """ago archive archives article back click comment comments contact contents continue
    details docs documentation download edit faq full help home index link main menu next overview
    page policy post prev previous privacy read reading search see show site source terms top
    view"""
_NO_CLUES = frozenset(_SITE_WORDS.split())


def descriptive(links: Sequence[Document]) -> list[Document]:
    """Those of a page's links whose text names a subject."""
    targets = Counter(text for text, _ in {(link.title, link.url) for link in links})
    return [
        link
        for link in links
        if targets[link.title] < TEMPLATE_TARGETS and _clues(link) >= CLUES_NEEDED
    ]


def _clues(link: Document) -> int:
    """Each word of substance is a clue, and another if the page that it leads to is named so.

    A name at the top of a site does not count, because that is where a site has its sections.
    """
    address, _, anchor = link.url.partition("#")
    if link.title in (site_of(address), *dict(parse_qsl(address.partition("?")[2])).values()):
        return 0  # A site's name, or a filter such as an author or a tag.
    said = _subject_words(link.title, link.language)
    folder, _, name = path_of(link.url).strip("/").rpartition("/")
    named = _subject_words(unquote(f"{name} {anchor}"), link.language) if folder else set()
    return len(said) + len(said & named)


def _subject_words(text: str, language: str) -> set[str]:
    return {
        stem(word, language or "en")
        for word in words(text)
        if not (word.isdigit() or word in _NO_CLUES or is_stop_word(word, language))
    }
