"""The relevance of documents to the profile, from 0 to 1."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

import numpy as np

from agent.profile.cases import NO_TOPIC, largest
from agent.profile.judging import assessment
from agent.profile.judging.assessment import Assessment
from agent.profile.judging.calibration import BY_MEANING, BY_SPELLING, Calibration
from agent.profile.judging.retrieval import NO_CASE, Evidence, Examples, Retrieval
from agent.profile.judging.searches import Sense, known_senses
from agent.profile.similarity import Items, Scores, logistic
from agent.text.description import Description

DEFAULT_THRESHOLD = 0.5
CERTAIN = 0.999  # Nothing reaches 1, so that a threshold of 1 shows nothing.
UNKNOWN = 0.5
UNOBJECTIONABLE = 0.8  # A result about which nothing is known but that it is unlike the dislikes.
ENGINE_SAY = 0.002  # The share of its relevance that a result loses as its rank grows e-fold.
RANK_COST = 0.04  # The same where the engines decide. The thousandth result still passes.

NAMED_CASES = 3
LEAST_SUPPORT = 0.15  # A case that is less like a document than this is no reason for anything.


class Surface(Enum):
    """What is being judged."""

    SEARCH = "search"
    """The results of one query, in the engines' order."""
    LINKS = "links"
    """The links of one page, by their text."""
    PAGES = "pages"
    """Pages or feed entries, each on its own: its relevance does not depend on the others."""


@dataclass(frozen=True)
class Judgement:
    relevance: float
    topics: list[tuple[int, float]] = field(default_factory=list)
    """The topics that the document belongs to, with its relevance to each; strongest first."""
    cases: list[int] = field(default_factory=list)
    """The experiences that speak for the document; strongest first."""
    unwanted: bool = False
    """It is like something muted or disliked, as opposed to merely unknown."""


@dataclass(frozen=True)
class Ranking:
    judgements: list[Judgement]
    """In the order in which the documents were given."""
    personalised: bool
    """False when the profile knows nothing about the query, or nothing at all."""
    surface: Surface = Surface.SEARCH

    @property
    def order(self) -> list[int]:
        """The documents' indexes, best first."""
        given = range(len(self.judgements))
        if not self.personalised:
            return list(given)
        return sorted(given, key=lambda index: -self.judgements[index].relevance)

    def shown(self, threshold: float = DEFAULT_THRESHOLD) -> set[int]:
        """The indexes that pass the threshold, or get a mark. At 0 all do, and at 1 none."""
        if not self.personalised and self.surface is Surface.SEARCH:
            return set(range(len(self.judgements)))
        return {
            index for index, judged in enumerate(self.judgements) if judged.relevance >= threshold
        }


def rank_results(retrieval: Retrieval, batches: Sequence[Items], query: Description) -> Ranking:
    """Ranks a search, unless its first results show that the profile knows nothing about it."""
    if not retrieval:
        return _left_alone([assessment.approval_alone(retrieval, batch) for batch in batches])
    opening, calibration = batches[0], _calibration(batches[0])

    def in_each_batch(found: Assessment) -> list[Assessment]:
        later = (assessment.of_results(retrieval, b, found.evidence, query) for b in batches[1:])
        return [found, *later]

    def judged_in(sense: Sense) -> Iterator[Judgement]:
        ranks = 0
        for part in in_each_batch(sense.found):
            relevances = logistic(calibration.search.log_odds(part.signals) + sense.lift)
            # Among results that suit the user equally well, the engines know best.
            relevances *= 1 - ENGINE_SAY * np.log1p(ranks + np.arange(len(relevances)))
            ranks += len(relevances)
            yield from _judgements(part, relevances)

    first = assessment.of_results(retrieval, opening, retrieval.matching(opening), query)
    if not retrieval.is_one_topic and calibration.familiarity.log_odds(first.familiarity) < 0:
        return _left_alone([each.approval for each in in_each_batch(first)])
    senses = known_senses(retrieval, opening, query, first, calibration)
    judgements = [
        max(in_each_sense, key=lambda judged: judged.relevance)
        for in_each_sense in zip(*map(judged_in, senses), strict=True)
    ]
    is_settled = first.openness is not None and calibration.openness.log_odds(first.openness) < 0
    if is_settled and not retrieval.is_one_topic:
        judgements = [_as_asked(each, rank) for rank, each in enumerate(judgements, 1)]
    return Ranking(judgements, personalised=True)


def rank_by_interests(
    retrieval: Retrieval, batches: Sequence[Items], surface: Surface, examples: Examples | None
) -> Ranking:
    """Ranks links or pages."""
    if not retrieval:
        approvals = [assessment.approval_alone(retrieval, batch) for batch in batches]
        unknown = [Judgement(0, unwanted=bool(each < 0.5)) for each in np.concatenate(approvals)]
        return Ranking(unknown, False, surface)
    evidence = retrieval.sample().joined_by(examples)
    judgements: list[Judgement] = []
    for batch in batches:
        if surface is Surface.LINKS:
            found = assessment.of_links(retrieval, batch, evidence)
            curve = _calibration(batch).links
        else:
            found = assessment.of_pages(retrieval, batch, evidence)
            curve = _calibration(batch).pages
        judgements += _judgements(found, logistic(curve.log_odds(found.signals)))
    return Ranking(judgements, True, surface)


def _as_asked(judged: Judgement, rank: int) -> Judgement:
    """Where the query has chosen the sense, the profile folds nothing and at most halves a rank."""
    if judged.unwanted:
        return judged
    relevance = UNOBJECTIONABLE - RANK_COST * math.log(rank / (1 + judged.relevance))
    if judged.relevance < DEFAULT_THRESHOLD:
        return Judgement(relevance)
    return replace(judged, relevance=relevance)


def _left_alone(approvals: Sequence[Scores]) -> Ranking:
    """The engines' order, less any results that are like something the user rejected."""
    approval = np.concatenate(approvals)
    if approval.min() >= 0.5:
        return Ranking([Judgement(UNKNOWN) for _ in approval], personalised=False)
    judgements = [
        Judgement(UNOBJECTIONABLE) if each >= 0.5 else Judgement(float(each), unwanted=True)
        for each in approval
    ]
    return Ranking(judgements, personalised=True)


def _calibration(items: Items) -> Calibration:
    return BY_SPELLING if items.by_spelling else BY_MEANING


def _judgements(found: Assessment, relevances: Scores) -> list[Judgement]:
    return [
        _explained(float(CERTAIN * relevance * approval), support, found.evidence, approval < 0.5)
        for relevance, approval, support in zip(
            relevances, found.approval, found.support, strict=True
        )
    ]


def _explained(relevance: float, support: Scores, evidence: Evidence, unwanted: bool) -> Judgement:
    """Names the cases that speak most for a document, and their topics."""
    topics: dict[int, float] = {}
    cases = []
    best = support.max()
    for row in largest(support, NAMED_CASES):
        if support[row] >= max(LEAST_SUPPORT, best / 2) and evidence.ids[row] != NO_CASE:
            cases.append(evidence.ids[row])
            if evidence.topic_ids[row] != NO_TOPIC:
                topics.setdefault(evidence.topic_ids[row], relevance * float(support[row] / best))
    return Judgement(relevance, list(topics.items()), cases, bool(unwanted))
