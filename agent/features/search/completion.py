"""Completing a query from the user's own titles, sites and terms. Nothing is sent or kept."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from agent.base.config import ENGINE_NAMES, Settings
from agent.base.observation import is_placeholder
from agent.core.agent import Agent
from agent.features.reading.api import fold
from agent.features.search import shortcuts
from agent.text.query import one_line
from agent.text.terms import is_stop_word
from agent.text.titles import without_site_name
from profile_store import spelled
from profile_store.database import Connection

MAX_SUGGESTIONS = 8
MAX_SITES, MAX_TERMS = 2, 3
TITLES_READ = 10  # a few are lost as repeats
MAX_TYPED = 200  # characters; more is pasted text
MAX_TITLE, MAX_TERM = 80, 24
SHORTEST_PREFIX = 2
# Neither completed nor looked up: a bang, an engine's name, a minus term and a site.
OPERATOR = re.compile(r"[!@-]\w|site:", re.IGNORECASE)
# What would make a title mean something else as a query.
SYNTAX = re.compile(r'["“”„«»]|(?<!\S)(?:[!@-]+(?=\w)|site:)')


def suggest(agent: Agent, typed: str) -> list[str]:
    """Whole queries that the typed text may be the beginning of, the likeliest first. Blocks."""
    if len(typed) > MAX_TYPED or not (parts := one_line(typed).split()):
        return []
    settings = agent.settings
    begun = "" if typed[-1].isspace() else parts.pop()
    if begun.startswith(("!", "@")):
        return [" ".join([*parts, name]) for name in _shortcuts(begun.lower(), settings)]
    with agent.store.reading() as db:
        found = dict.fromkeys(_completions(db, parts, begun, settings.profile.languages[0]))
    return [text for text in found if text.lower() != typed.strip().lower()][:MAX_SUGGESTIONS]


def _shortcuts(begun: str, settings: Settings) -> list[str]:
    names = shortcuts.bangs(settings) if begun[0] == "!" else (shortcuts.READING, *ENGINE_NAMES)
    return sorted(begun[0] + name for name in names if name.startswith(begun[1:]))[:MAX_SUGGESTIONS]


def _completions(db: Connection, parts: list[str], begun: str, language: str) -> Iterator[str]:
    if operator := re.match(r"-?site:", begun, re.IGNORECASE):
        for site in _sites(db, begun[operator.end() :]):
            yield " ".join([*parts, operator[0] + site])
    if OPERATOR.match(begun):
        return
    operators = [part for part in parts if OPERATOR.match(part)]
    text = " ".join([*(part for part in parts if part not in operators), begun])
    # The prefix is empty after a space or a punctuation mark.
    *words, prefix = re.split(" +", fold(text).lstrip())
    if not words and len(prefix) < SHORTEST_PREFIX and prefix.isascii():
        return
    head = " ".join([*parts, begun[: len(begun) - len(prefix)]])
    titles = [" ".join([*operators, title]) for title in _titles(db, words, prefix)]
    terms = _terms(db, words, prefix, language) or (
        _terms(db, [], prefix, language) if words and not titles else Counter()
    )
    # A word of several pages is likelier than any one title, and a word of one page is less so.
    best = terms.most_common(MAX_TERMS)
    yield from (head + term for term, pages in best if pages > 1)
    yield from [] if parts else _sites(db, begun)[:MAX_SITES]
    yield from titles
    yield from (head + term for term, _ in best)


def _sites(db: Connection, begun: str) -> list[str]:
    begun = begun.lower().removeprefix("www.")
    if len(begun) < SHORTEST_PREFIX or not (labels := fold(begun).split()):
        return []
    # The last part may belong to the site's ending, which is not in the index.
    found = spelled.sites(db, labels[:-1], labels[-1])
    if labels[:-1]:
        found += spelled.sites(db, labels[:-1], "")
    return [
        site
        for site, _ in found.most_common()
        if f".{begun}" in f".{site}" and not is_placeholder(f"https://{site}/")
    ]


def _titles(db: Connection, words: Sequence[str], prefix: str) -> list[str]:
    """In lower case and without the site's name. Those that begin as the query does come first."""
    wanted = [*words, prefix]
    titles = []
    for title, url in spelled.titles(db, words, _indexed(prefix), TITLES_READ):
        title = one_line(SYNTAX.sub("", without_site_name(title, url).lower()))
        if len(title) > MAX_TITLE:
            title = title[: MAX_TITLE + 1].rsplit(" ", 1)[0]
        folded = f" {fold(title)}"
        # Words of scripts without spaces begin anywhere.
        if all((f" {word}" if word.isascii() else word) in folded for word in wanted):
            titles.append((not " ".join(folded.split()).startswith(" ".join(wanted)), title))
    return [title for _, title in sorted(titles, key=lambda each: each[0])]


def _terms(db: Connection, words: Sequence[str], prefix: str, language: str) -> Counter[str]:
    """The words that begin so, each with the number of pages that have it beside the others."""
    terms: Counter[str] = Counter()
    if not prefix or not (words or _indexed(prefix)):
        return terms
    texts = spelled.wordings(db, words, _indexed(prefix))
    # Folded in one go, for speed. Every character keeps its place.
    whole, ends = " ".join(texts), list(accumulate(len(text) + 1 for text in texts))
    folded = f" {fold(whole)} "
    found, start = {}, -1
    while (start := folded.find(f" {prefix}", start + 1)) >= 0:
        term = whole[start : folded.index(" ", start + 1) - 1].lower()
        if len(prefix) < len(term) <= MAX_TERM:
            found[bisect(ends, start), term] = term
    terms.update(found.values())
    return Counter(
        {t: pages for t, pages in terms.items() if t not in words and not is_stop_word(t, language)}
    )


def _indexed(prefix: str) -> str:
    """One Latin letter begins too many words to look up, so it only filters what is found."""
    return "" if prefix.isascii() and len(prefix) < SHORTEST_PREFIX else prefix
