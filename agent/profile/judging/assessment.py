"""Compares documents with the cases retrieved for them. What it finds is not yet calibrated."""

from dataclasses import dataclass, field, replace

import numpy as np

from agent.profile.judging import interests, senses
from agent.profile.judging.objections import approval, discounted
from agent.profile.judging.retrieval import Evidence, Retrieval, best_few
from agent.profile.similarity import Items, Scores, features, mean_of_largest, without
from agent.text.description import Description, hashed
from agent.text.encoder import Vector

HOLDS_QUERY = 7.0  # How many times more a case counts if it has all the query's words.
NEW_WORD = 0.5  # A query word is new if this much less of the sense holds it than holds another.
WITNESSES = 3
PROFILE_SIZES = (20, 1000)  # Any further doubt would cost more familiar queries than it saves.
TO_COSINE_SCALE = 0.1  # Keeps the fit from leaning on a count or a logarithm for its large range.
NAMED = 0.04  # Less still, since the pages read in the episodes hold the query unusually often.


@dataclass(frozen=True)
class Assessment:
    evidence: Evidence
    signals: Scores
    """Signs of relevance: a row for each document."""
    support: Scores
    """How much each case of the evidence (a column) speaks for each document."""
    approval: Scores
    """Near 0 for a document that is like something rejected."""
    familiarity: Scores = field(default_factory=lambda: np.zeros(0))
    """For a search: signs that the profile knows the query."""
    openness: Scores | None = None
    """For a query that adds a new word to a familiar one: signs that it leaves the sense open."""
    shares: Scores = field(default_factory=lambda: np.zeros(0))
    """For a search: each case's share in the sense."""


def of_results(
    retrieval: Retrieval, items: Items, evidence: Evidence, query: Description
) -> Assessment:
    found = _of_results(retrieval, items, evidence, query)
    if not items.by_spelling:
        return found
    # To the English model all foreign texts are alike, so every foreign query would seem familiar.
    by_words = _of_results(
        retrieval,
        items.without_model(),
        replace(evidence, items=evidence.items.without_model()),
        replace(query, vector=hashed(query.terms)),
    )
    return replace(found, familiarity=by_words.familiarity, openness=by_words.openness)


def _of_results(
    retrieval: Retrieval, items: Items, evidence: Evidence, query: Description
) -> Assessment:
    everything = items + evidence.items + retrieval.objections
    rows = results, cases, _ = _split(features(everything), items, evidence)
    typical = items.typical
    asked = np.zeros(results.shape[1], np.float32)
    if query.terms:
        asked[: len(query.vector)] = query.vector
    held = _holding(evidence.items, query)
    named = held.sum(axis=1) / max(len(query.terms), 1)
    weights = senses.case_weights(results[typical], cases, evidence.strengths * HOLDS_QUERY**named)

    # Cases can match by stock phrases alone ("official site"), so only meaning counts here.
    in_a_sense = min(max(best_few(len(items)), 2), 3)  # A short list has few results on any one.
    meaning = mean_of_largest(evidence.items.vectors @ items.vectors[typical].T, in_a_sense)
    # It takes a few pages to show an interest, but one is enough if the user has stated it.
    meaning = meaning.repeat(np.where(retrieval.are_stated(evidence.ids), WITNESSES, 1))
    # A page that holds the query is no chance match; a large profile has better chance matches.
    familiarity = [
        *senses.familiarity(results[typical], cases, asked, weights),
        np.sort(meaning)[-WITNESSES:].mean(),
        weights @ _lengths(evidence.items),
        NAMED * (weights @ named),
        TO_COSINE_SCALE * np.log(np.clip(len(retrieval), *PROFILE_SIZES)),
    ]
    signals, openness = senses.signals(results, cases, asked, weights), None
    known = weights @ held
    if (is_new := known.max(initial=0) - known > NEW_WORD).any():
        has_word = _holding(items, query)[:, is_new].mean(axis=1)
        read = weights @ evidence.items.vectors
        openness = senses.openness(items.vectors[typical], read, signals[:, 0], has_word)
    return Assessment(
        evidence,
        signals,
        senses.support(results, cases, weights),
        approval(*(without(each, asked) for each in rows)),
        np.array(familiarity),
        openness,
        weights,
    )


def of_links(retrieval: Retrieval, items: Items, evidence: Evidence) -> Assessment:
    everything = items + evidence.items + retrieval.objections
    if items.by_spelling:
        everything = everything.without_language_of(items)
    links, cases, against = _split(features(everything), items, evidence)
    signals = interests.link_signals(
        discounted(links, against), discounted(cases, against), evidence.strengths
    )
    return Assessment(evidence, signals, links @ cases.T, approval(links, cases, against))


def of_pages(retrieval: Retrieval, items: Items, evidence: Evidence) -> Assessment:
    everything = items + evidence.items + retrieval.objections
    if items.by_spelling:  # A page on its own cannot show what is merely its language.
        everything = everything.without_model()
    pages, cases, against = _split(features(everything, counted_from=len(items)), items, evidence)
    lengths = np.maximum(_lengths(items), _lengths(evidence.items).mean())
    signals = interests.page_signals(
        discounted(pages, against),
        discounted(cases, against),
        evidence.strengths,
        lengths,
    )
    return Assessment(evidence, signals, pages @ cases.T, approval(pages, cases, against))


def approval_alone(retrieval: Retrieval, items: Items) -> Scores:
    """`Assessment.approval`, for a profile that holds nothing but objections."""
    documents, against = np.split(features(items + retrieval.objections), [len(items)])
    return approval(documents, documents[:0], against)


def _split(rows: Vector, items: Items, evidence: Evidence) -> list[Vector]:
    """The features of the documents, of the cases for them, and of the cases against."""
    return np.split(rows, [len(items), len(items) + len(evidence)])


def _holding(items: Items, query: Description) -> Scores:
    """1 where an item (a row) has a term of the query."""
    return np.array([[term in terms for term in query.terms] for terms in items.terms], float)


def _lengths(items: Items) -> Scores:
    """A long page is never as near to a snippet as another snippet is, so its match says more."""
    return TO_COSINE_SCALE * np.log1p([len(terms) for terms in items.terms])
