"""The relevance of links and pages to the profile, from 0 to 1."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from agent.profile.cases import NO_TOPIC, largest
from agent.profile.judging import assessment
from agent.profile.judging.model import fitted
from agent.profile.judging.retrieval import NO_CASE, Evidence, Examples, Retrieval
from agent.profile.similarity import Items, Scores

DEFAULT_THRESHOLD = 0.5
CERTAIN = 0.999  # Nothing reaches 1, so that a threshold of 1 shows nothing.

NAMED_CASES = 3
LEAST_SUPPORT = 0.15  # A case less similar than this is not named as a reason.


class Surface(Enum):
    """What is being judged. Each value names a fitted curve."""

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
    """False when the profile did not affect the ranking."""

    @property
    def order(self) -> list[int]:
        """The documents' indexes, best first. Equals stay in the order in which they were given."""
        return sorted(range(len(self.judgements)), key=lambda i: -self.judgements[i].relevance)

    def shown(self, threshold: float = DEFAULT_THRESHOLD) -> set[int]:
        """The indexes that pass the threshold, or get a mark. At 0 all do, and at 1 none."""
        return {
            index for index, judged in enumerate(self.judgements) if judged.relevance >= threshold
        }


def rank_by_interests(
    retrieval: Retrieval, batches: Sequence[Items], surface: Surface, examples: Examples | None
) -> Ranking:
    if not retrieval:
        approvals = [assessment.approval_alone(batch, retrieval.objections) for batch in batches]
        unknown = [Judgement(0, unwanted=bool(each < 0.5)) for each in np.concatenate(approvals)]
        return Ranking(unknown, personalised=False)
    grounds = retrieval.grounds(examples)
    assess = assessment.of_links if surface is Surface.LINKS else assessment.of_pages
    judgements: list[Judgement] = []
    for batch in batches:
        found = assess(batch, grounds)
        relevances = CERTAIN * found.relevances(fitted(batch.by_spelling)[surface.value])
        judgements += [
            explained(float(relevance), support, grounds.evidence, unwanted)
            for relevance, support, unwanted in zip(
                relevances, found.support, found.unwanted, strict=True
            )
        ]
    return Ranking(judgements, personalised=True)


def explained(
    relevance: float, support: Scores, evidence: Evidence, unwanted: bool = False
) -> Judgement:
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
