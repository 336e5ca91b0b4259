"""Which meaning of the query is wanted? The signals for five fitted curves.

1. `case`: does this page that was read bear on the search?
2. `sense`: if the query has several senses, is this result in one that was read about?
3. `familiar`: has the user read about the query, in any sense?
4. `present`: is that sense among the results?
5. `ambiguous`: are the results that are unlike the reading about something else, or merely new?
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from agent.profile.cases import largest
from agent.profile.judging.model import Model, Signals
from agent.profile.judging.objections import approval
from agent.profile.judging.retrieval import Evidence, best_few
from agent.profile.similarity import (
    Items,
    Scores,
    features,
    logistic,
    mean_of_largest,
    propagate_scores,
    without,
)
from agent.text.description import Description
from agent.text.encoder import Vector, unit

PEER_SHARPNESS = 2  # The power of their cosine by which cases share their match.
CASE_SHARPNESS = 1.5  # The power of its bearing by which a case counts.
PROMINENCE = 0.25  # The power of its share by which a case speaks for a result on its own.
STRONGEST = 1.5  # A cap on strength, so that one page liked just now cannot outweigh a subject.
FULL_MATCH = 0.5  # A nearer result is a page that was read, and no better proof of the sense.
INTEREST_PAGES = 3  # More pages than this are no better proof of an interest.
PROFILE_SIZES = (20, 1000)  # The range that was fitted on.
STRAY = 0.4  # What a stray page decides, which is too little to fold anything.
ABSENT = 0.3  # Leaving the profile out wrongly costs more than a little reordering, so this is low.


class Sense(StrEnum):
    """What the profile knows of the query's meaning."""

    UNKNOWN = "unknown"
    MISSING = "missing"  # The user reads about the query, in a sense that no result has.
    FAMILIAR = "familiar"  # Some results are like the reading, and the others are as good.
    CHOSEN = "chosen"  # The query has several senses, and the reading chose among them.

    @property
    def is_among_results(self) -> bool:
        return self in (Sense.FAMILIAR, Sense.CHOSEN)


@dataclass(frozen=True)
class Meaning:
    """The curves' answers."""

    bearing: Scores  # for each case
    sense_odds: Scores  # for each result, in log odds
    familiar: float
    present: float
    ambiguous: float
    is_named_in_reading: bool  # The pages that bear on the search hold the query's words.
    is_stray: bool  # It all rests on one page that lacks them, and that the user did not rate.

    @property
    def in_sense(self) -> Scores:
        return logistic(self.sense_odds)

    @property
    def decisive(self) -> float:
        """The chance that the reading decides which results are wanted."""
        return min(self.familiar, self.present) * self.ambiguous * (STRAY if self.is_stray else 1)

    @property
    def sense(self) -> Sense:
        if self.familiar < 0.5:
            return Sense.UNKNOWN
        if self.present < ABSENT:
            return Sense.MISSING if self.is_named_in_reading else Sense.UNKNOWN
        return Sense.CHOSEN if self.decisive > 0.5 else Sense.FAMILIAR


class Comparison:
    """A search's results beside the cases that match them best."""

    def __init__(
        self,
        results: Items,
        query: Description,
        evidence: Evidence,
        objections: Items,
        reference_weights: Scores,
    ) -> None:
        self.evidence = evidence
        self._typical, self._is_reference = results.typical, reference_weights > 0
        self._weights = _weights_of(query, evidence.items)
        self._held = self._weights > 0
        self._is_in_results = _weights_of(query, results).any(axis=0)

        # Every result has the query in common, so the sense is in what is left without it.
        rows = features((results + evidence.items + objections).without_terms(query.terms))
        asked = np.zeros(rows.shape[1], np.float32)
        asked[: len(query.vector)] = query.vector
        rows = _in_own_basis(np.vstack([rows, asked]))
        ends = [len(results), len(results) + len(evidence)]
        self._whole_results, self._whole_cases, _ = np.split(rows[:-1], ends)
        self._results, self._cases, self._objections = np.split(without(rows[:-1], rows[-1]), ends)
        self.likeness = self._results @ self._cases.T
        """Of each result (a row) to each case."""

    def approval(self) -> Scores:
        return approval(self._results, self._cases, self._objections)

    def meaning(self, model: Model, phrase_share: float) -> Meaning:
        bearing = model["case"].probability(self.case_signals())
        sense_odds = model["sense"].log_odds(self.sense_signals(bearing))
        signals = self.list_signals(bearing, phrase_share)
        familiar, present, ambiguous = (
            float(model[name].probability(signals)) for name in ("familiar", "present", "ambiguous")
        )
        is_vouched_for = self._held.all(axis=1) | self.evidence.stated
        is_stray = bool(round(bearing @ (1 + is_vouched_for)) < 2)
        is_named = bool(signals["cases_hold_query"] > 0.5)
        return Meaning(bearing, sense_odds, familiar, present, ambiguous, is_named, is_stray)

    def case_signals(self) -> Signals:
        cases, results = self._whole_cases, self._whole_results[self._typical]
        own = mean_of_largest(np.minimum(cases @ results.T, FULL_MATCH), best_few(len(results)))
        alike = cases @ cases.T
        # Cases on one subject share their match, because one lucky match is not an interest.
        peers = np.maximum(alike, 1e-3) ** PEER_SHARPNESS
        match = peers @ own / peers.sum(axis=1)
        return {
            "match": match,
            "match_beyond_peers": own - match,
            "match_below_best": match - match.max(),
            # A case that is like many others is near the results by being near everything.
            "crowding": mean_of_largest(alike - np.eye(len(cases)), INTEREST_PAGES),
            "holds_query": self._weights.mean(axis=1),
            "case_length": self.evidence.items.lengths,
            "profile_size": self._profile_size(),
        }

    def sense_signals(self, bearing: Scores) -> Signals:
        # What all the results share tells none of them apart, so it is taken out as well.
        common = self._results.mean(axis=0)
        own = unit(self._results - common)
        shares = self.shares(bearing)
        alone = [
            own @ unit(shares @ unit(self._cases - common)),
            self._results @ unit(shares @ self._cases),
            self.support(bearing).max(axis=1),
        ]
        contrast, to_sense, to_nearest_case = propagate_scores(np.array(alone), own)
        return {
            "contrast": contrast,
            "to_sense": to_sense,
            "to_nearest_case": to_nearest_case,
            "best_to_sense": min(to_sense.max(), FULL_MATCH),
            "mean_to_sense": to_sense.mean(),
        }

    def list_signals(self, bearing: Scores, phrase_share: float) -> Signals:
        shares = self.shares(bearing)
        pages = bearing @ np.where(self.evidence.stated, INTEREST_PAGES, 1)
        to_sense = self._results[self._typical] @ unit(shares @ self._cases)
        known = shares @ self._held
        # The user's sense may have come from a small index alone, and is a sense all the same.
        compared = self._is_reference.copy()
        compared[np.flatnonzero(self._typical)[largest(to_sense, 2)]] = True
        # In "travel agents", a word that the reading lacks has chosen the sense already.
        new_word = ((known.max() - known) * self._is_in_results).max()
        return {
            "pages_read": np.log1p(min(pages, INTEREST_PAGES)),
            "cases_hold_query": known.mean(),
            "nearest_result": min(to_sense.max(), FULL_MATCH),
            "case_length": shares @ self.evidence.items.lengths,
            "profile_size": self._profile_size(),
            "results_alike": _mean_likeness(self._results[compared]),
            "query_is_one_term": phrase_share * (1 - new_word),
        }

    def shares(self, bearing: Scores) -> Scores:
        """Each case's share in the sense. Recent and liked pages count for more."""
        weights = (bearing**CASE_SHARPNESS + 1e-12) * self.evidence.strengths.clip(max=STRONGEST)
        return np.asarray(weights / weights.sum())

    def support(self, bearing: Scores) -> Scores:
        """How much each case (a column) speaks for each result."""
        shares = self.shares(bearing)
        return np.asarray(self.likeness * (shares / shares.max()) ** PROMINENCE)

    def _profile_size(self) -> float:
        """A large profile has better chance matches."""
        return float(np.log(np.clip(self.evidence.drawn_from, *PROFILE_SIZES)))


def _weights_of(query: Description, items: Items) -> Scores:
    """Each term of the query (a column) in each item, as a share of the item's heaviest term."""
    asked = list(query.terms) or [""]
    weights = [
        [terms.get(term, 0) / max(terms.values(), default=1) for term in asked]
        for terms in items.terms
    ]
    return np.array(weights).reshape(len(items), len(asked))


def _in_own_basis(rows: Vector) -> Vector:
    """Rows with the same dot products but only as many columns as rows, which is much quicker."""
    values, basis = np.linalg.eigh(rows @ rows.T)
    return np.asarray(basis * np.sqrt(values.clip(0)))


def _mean_likeness(rows: Vector) -> float:
    """The mean cosine of two different rows, which does not depend on how many there are."""
    count, mean = len(rows), rows.mean(axis=0)
    return float(count * (mean @ mean) - 1) / (count - 1) if count > 1 else 1.0
