"""Compares links and pages with the cases retrieved for them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agent.profile.judging import interests, ratings
from agent.profile.judging.model import Curve, Signals
from agent.profile.judging.objections import approval_by_cosines
from agent.profile.judging.retrieval import Evidence, Grounds
from agent.profile.similarity import Items, Scores, pairwise_cosines
from agent.text.encoder import Vector


@dataclass(frozen=True)
class Assessment:
    signals: Signals
    support: Scores
    """How much each case of the evidence (a column) speaks for each document."""
    undisliked: Scores
    """Near 0 for a document that is like a disliked page."""
    unmuted: Scores
    """Near 0 for a document that is like the pages of a muted topic."""
    rated: ratings.Prediction

    def relevances(self, curve: Curve) -> Scores:
        by_interests = curve.probability(self.signals) * self.undisliked
        return self.unmuted * self.rated.applied_to(by_interests)

    @property
    def unwanted(self) -> NDArray[np.bool_]:
        disliked = (self.undisliked < 0.5) & (self.rated.raising * self.rated.liked < 0.5)
        return disliked | (self.unmuted < 0.5)


def of_links(items: Items, grounds: Grounds) -> Assessment:
    everything = items + grounds.items
    if items.by_spelling:
        everything = everything.without_language_of(items)
    return _assess(pairwise_cosines(everything), items, grounds, interests.link_signals)


def of_pages(items: Items, grounds: Grounds) -> Assessment:
    everything = items + grounds.items
    if items.by_spelling:  # One page is too little to tell its language from its subject.
        everything = everything.without_model()
    cosines = pairwise_cosines(everything, counted_from=len(items))
    return _assess(cosines, items, grounds, interests.page_signals)


def approval_alone(items: Items, objections: Items) -> Scores:
    """How acceptable documents are to a profile that holds nothing but objections."""
    cosines = pairwise_cosines(items + objections)[: len(items)]
    return approval_by_cosines(cosines[:, :0], cosines[:, len(items) :])


def _assess(
    cosines: Vector,
    items: Items,
    grounds: Grounds,
    signals: Callable[[Vector, Items, Evidence], Signals],
) -> Assessment:
    count = len(items)
    end_of_evidence, end_of_rated = count + len(grounds.evidence), count + len(grounds.ratings)
    cases = slice(count, end_of_rated)
    support, to_cases = cosines[:count, count:end_of_evidence], cosines[:count, cases]
    return Assessment(
        signals(cosines[:end_of_evidence, :end_of_evidence], items, grounds.evidence),
        support,
        approval_by_cosines(support, to_cases[:, grounds.ratings < 0]),
        approval_by_cosines(support, cosines[:count, end_of_rated:]),
        ratings.predict(to_cases, cosines[cases, cases], grounds.ratings),
    )
