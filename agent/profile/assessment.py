"""Compares documents with the cases retrieved for them. What it finds is not yet calibrated."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from agent.profile import interests, senses
from agent.profile.retrieval import Evidence, Retrieval
from agent.profile.similarity import Items, Scores, features, without
from agent.text.description import Description
from agent.text.encoder import Vector

PROFILE_SIZES = (20, 600)  # Those that the calibration has seen.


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


def of_results(retrieval: Retrieval, items: Items, query: Description) -> Assessment:
    evidence = retrieval.matching(items.vectors)
    results, cases, objections = _rows(items, evidence, retrieval, together=True)
    asked = np.zeros(results.shape[1], np.float32)
    asked[: len(query.vector)] = query.vector if query.terms else 0
    weights = senses.case_weights(results, cases, asked, evidence.strengths)
    circumstances = _circumstances(evidence, weights, query, len(retrieval))
    return Assessment(
        evidence,
        senses.signals(results, cases, asked, weights),
        results @ cases.T * np.sqrt(weights / weights.max()),
        interests.approval(*(without(rows, asked) for rows in (results, cases, objections))),
        np.array([*senses.familiarity(results, cases, asked, weights), *circumstances]),
    )


def of_links(retrieval: Retrieval, items: Items, evidence: Evidence) -> Assessment:
    links, cases, objections = _rows(items, evidence, retrieval, together=True)
    signals = interests.link_signals(links, cases, evidence.strengths)
    return Assessment(
        evidence, signals, links @ cases.T, interests.approval(links, cases, objections)
    )


def of_pages(retrieval: Retrieval, items: Items, evidence: Evidence) -> Assessment:
    pages, cases, objections = _rows(items, evidence, retrieval, together=False)
    signals = interests.page_signals(pages, cases, evidence.strengths)
    return Assessment(
        evidence, signals, pages @ cases.T, interests.approval(pages, cases, objections)
    )


def approval(retrieval: Retrieval, items: Items) -> Scores:
    """`Assessment.approval`, for a profile that holds nothing but objections."""
    rows = features(items + retrieval.objections(items.vectors))
    return interests.approval(rows[: len(items)], rows[:0], rows[len(items) :])


def _circumstances(evidence: Evidence, weights: Vector, query: Description, size: int) -> Scores:
    """What makes a match mean more or less, on about the scale of a cosine.

    A page that holds the query is no chance match. A long page is never as near to a snippet as
    another snippet is. And a large profile has better chance matches than a small one.
    """
    terms = evidence.items.terms
    named = weights @ [len(query.terms.keys() & each) for each in terms] / max(len(query.terms), 1)
    length = weights @ np.log1p([len(each) for each in terms])
    return np.array([named, length, np.log(np.clip(size, *PROFILE_SIZES))]) / 10


def _rows(
    items: Items, evidence: Evidence, retrieval: Retrieval, together: bool
) -> Sequence[Vector]:
    """The features of the documents, of the cases for them, and of the cases against."""
    everything = items + evidence.items + retrieval.objections(items.vectors)
    rows = features(everything, counted_from=0 if together else len(items))
    return np.split(rows, [len(items), len(items) + len(evidence)])
