"""The relevance of documents to the profile, from 0 to 1."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from agent.profile.cases import NO_TOPIC, CaseBase, largest
from agent.text.description import Description

DEFAULT_THRESHOLD = 0.5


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


def rank(cases: CaseBase, descriptions: Sequence[Description], surface: Surface) -> Ranking:
    if not descriptions or not (cases.rating >= 0).any():
        return Ranking([Judgement(0.0) for _ in descriptions], False, surface)
    cosines = cases.cosines(np.stack([each.vector for each in descriptions])).T
    cosines[:, cases.rating < 0] = 0
    judgements = []
    for row in cosines:
        best = largest(row, 3)
        relevance = float(1 / (1 + np.exp(-12 * (row[best].mean() - 0.35))))
        topic_id = int(cases.topic_ids[best[0]])
        topics = [] if topic_id == NO_TOPIC else [(topic_id, relevance)]
        judgements.append(Judgement(relevance, topics, cases.ids[best].tolist()))
    return Ranking(judgements, surface is not Surface.SEARCH or bool(cosines.max() > 0.45), surface)
