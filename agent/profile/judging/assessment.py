"""Compares links and pages with the cases retrieved for them."""

from dataclasses import dataclass

import numpy as np

from agent.profile.judging import interests
from agent.profile.judging.model import Signals
from agent.profile.judging.objections import approval, discounted
from agent.profile.judging.retrieval import Evidence, Retrieval
from agent.profile.similarity import Items, Scores, features
from agent.text.encoder import Vector


@dataclass(frozen=True)
class Assessment:
    signals: Signals
    support: Scores
    """How much each case of the evidence (a column) speaks for each document."""
    approval: Scores
    """Near 0 for a document that is like something rejected."""


def of_links(retrieval: Retrieval, items: Items, evidence: Evidence) -> Assessment:
    everything = items + evidence.items + retrieval.objections
    if items.by_spelling:
        everything = everything.without_language_of(items)
    links, cases, against = _split(features(everything), items, evidence)
    signals = interests.link_signals(
        discounted(links, against), discounted(cases, against), evidence.strengths
    )
    return Assessment(signals, links @ cases.T, approval(links, cases, against))


def of_pages(retrieval: Retrieval, items: Items, evidence: Evidence) -> Assessment:
    everything = items + evidence.items + retrieval.objections
    if items.by_spelling:  # One page is too little to tell its language from its subject.
        everything = everything.without_model()
    pages, cases, against = _split(features(everything, counted_from=len(items)), items, evidence)
    lengths = np.maximum(items.lengths, evidence.items.lengths.mean())
    signals = interests.page_signals(
        discounted(pages, against), discounted(cases, against), evidence.strengths, lengths
    )
    return Assessment(signals, pages @ cases.T, approval(pages, cases, against))


def approval_alone(retrieval: Retrieval, items: Items) -> Scores:
    """`Assessment.approval`, for a profile that holds nothing but objections."""
    documents, against = np.split(features(items + retrieval.objections), [len(items)])
    return approval(documents, documents[:0], against)


def _split(rows: Vector, items: Items, evidence: Evidence) -> list[Vector]:
    """The features of the documents, of the cases for them, and of the cases against."""
    return np.split(rows, [len(items), len(items) + len(evidence)])
