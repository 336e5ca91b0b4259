"""The first, rough ranking, which asks the index alone."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from agent.features.reading.query_terms import Kind, Term
from agent.features.reading.time_phrases import TimePhrase
from agent.text.query import Query, Site
from profile_store import history
from profile_store.database import Connection
from profile_store.history import Ids

type Mask = NDArray[np.bool_]  # By a page's id.

SCORED = 2000  # BM25 costs far more than counting terms, so only this many pages get it.
BY_COVERAGE = 8  # BM25 all but ignores very long pages, so this many go first without it.


def allowed(
    db: Connection, query: Query, topic_ids: Collection[int], time: TimePhrase | None
) -> Mask:
    """The pages that the filters and operators leave, as far as the index can tell."""
    mask = np.ones(history.last_id(db) + 1, bool)
    required = [history.holding(db, history.any_of([phrase])) for phrase in query.phrases]
    if query.sites:
        required.append(_on_sites(db, query.sites))
    if topic_ids:
        required.append(history.in_topics(db, topic_ids))
    if time:
        required.append(history.visited(db, time.since, time.until))
    for ids in required:
        mask &= np.isin(np.arange(len(mask)), ids, kind="table")
    mask[_on_sites(db, query.unwanted_sites)] = False
    if unwanted := [word for word in query.unwanted if not has_sign(word)]:
        mask[history.holding(db, history.any_of(unwanted))] = False
    return mask


def has_sign(word: str) -> bool:
    """To the index, "C++" and "C#" are both "C"."""
    return word.endswith(("+", "#")) and word[0].isalnum()


def by_words(db: Connection, terms: Sequence[Term], mask: Mask) -> list[int]:
    """The pages that hold any of the terms, the most promising first."""
    coverage = np.zeros(len(mask))
    for term in terms:
        held = np.zeros(len(mask))
        for variant in sorted(term.variants, key=lambda variant: variant.weight):
            held[variant.pages] = variant.weight
        coverage += held
    ids = np.flatnonzero(mask & (coverage > 0))
    if not len(ids):
        return []
    if len(ids) > SCORED:
        ids = ids[coverage[ids] >= np.partition(coverage[ids], -SCORED)[-SCORED]]
    scores = history.bm25(db, _expression(terms), ids)
    bm25 = np.array([scores.get(id, 0) for id in ids.tolist()])
    # A page that matches only by its address or its notes has no BM25, and must not come last.
    bm25[bm25 == 0] = bm25.max() or 1
    blend = coverage[ids] / coverage[ids].max() + bm25 / bm25.max()
    fullest = ids[np.lexsort((-ids, -bm25, -coverage[ids]))[:BY_COVERAGE]]
    blended = ids[np.lexsort((-ids, -blend))[:SCORED]]
    return list(dict.fromkeys([*fullest.tolist(), *blended.tolist()]))


def _expression(terms: Sequence[Term]) -> str:
    """BM25 adds up a word's variants, so guesses take part only if the word itself is unknown."""
    expressions = []
    for term in terms:
        own = [variant for variant in term.variants if variant.kind is Kind.INFLECTION]
        expressions += [variant.expression for variant in own or term.variants]
    return " OR ".join(dict.fromkeys(expressions))


def _on_sites(db: Connection, sites: Sequence[Site]) -> Ids:
    ids = [
        id
        for site in sites
        for id, url in history.on_site(db, site.domain).items()
        if site.holds(url)
    ]
    return np.array(ids, np.int64)
