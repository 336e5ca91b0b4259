"""The hierarchy comparator (section 2): the topics that two people have in common."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from agent.profile.topics.tree import Tree
from agent.text.encoder import Vector

SHARED = 0.44  # The cosine of a topic's words and another's pages, when both have one subject.


@dataclass(frozen=True)
class Match:
    theirs: int
    mine: int
    similarity: float


def shared_topics(
    mine: Tree, parents: Mapping[int, int | None], vectors: Mapping[int, Vector]
) -> list[Match]:
    """Pairs each of their topics, given by parent and vector, with the closest of mine.

    Where several topics on one branch of theirs fit the same one of mine, only the closest is
    kept. So each interest is reported at the level of each tree where the two agree best.
    """
    wanted = {
        topic_id: classifier.direction
        for topic_id, classifier in mine.classifiers.items()
        if not any(mine.topics[each].muted for each in mine.lineage(topic_id))
    }
    if not wanted:
        return []
    ids, directions = list(wanted), np.stack(list(wanted.values()))
    found = []
    for theirs, vector in vectors.items():
        cosines = directions @ vector
        if cosines.max() >= SHARED:
            found.append(Match(theirs, ids[cosines.argmax()], min(float(cosines.max()), 1)))

    def is_below(topic_id: int | None, other: int) -> bool:
        return topic_id is not None and (topic_id == other or is_below(parents[topic_id], other))

    kept: list[Match] = []
    for match in sorted(found, key=lambda match: -match.similarity):
        rivals = [each.theirs for each in kept if each.mine == match.mine]
        if not any(is_below(match.theirs, r) or is_below(r, match.theirs) for r in rivals):
            kept.append(match)
    return kept
