"""The hierarchy comparator (section 2): the topics that two people have in common."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from agent.profile.card import CardTopic
from agent.profile.ontology.mapping import NO_ONTOLOGY, Ontology
from agent.profile.ontology.subjects import Subject
from agent.profile.topics.labels import label_key
from agent.profile.topics.tree import Tree
from agent.text.encoder import Vector

MIN_COSINE = 0.44  # From here on, a card topic's words and our topic's pages share a subject.


@dataclass(frozen=True)
class Match:
    theirs: int
    mine: int
    similarity: float
    subject: Subject | None  # The narrowest in the ontology that holds both.


def shared_topics(
    mine: Tree,
    topics: Mapping[int, CardTopic],
    vectors: Mapping[int, Vector],
    ontology: Ontology = NO_ONTOLOGY,
) -> list[Match]:
    """Pairs each of their topics with the closest of mine.

    If none is close, its namesake will do, or one on the same subject of the ontology, as "Django"
    is for "Rails".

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
    named = {label_key(mine.topics[each].label): index for index, each in enumerate(ids)}
    on = [ontology.nearest(each) for each in directions]
    found = []
    for theirs, vector in vectors.items():
        cosines = directions @ vector
        # A broad topic's terms can be too vague to be close even to its own pages.
        is_close = cosines.max() >= MIN_COSINE
        best = cosines.argmax() if is_close else named.get(label_key(topics[theirs].label))
        subject = ontology.nearest(vector)
        common = [_common_subject(subject, each) for each in on]
        if best is None and (akin := [index for index, each in enumerate(common) if each]):
            best = max(akin, key=lambda index: cosines[index])
        if best is not None:
            similarity = float(np.clip(cosines[best], 0, 1))
            found.append(Match(theirs, ids[best], similarity, common[best]))

    def is_below(one: int | None, other: int) -> bool:
        return one is not None and (one == other or is_below(topics[one].parent, other))

    kept: list[Match] = []
    for match in sorted(found, key=lambda match: -match.similarity):
        rivals = [each.theirs for each in kept if each.mine == match.mine]
        if not any(is_below(match.theirs, r) or is_below(r, match.theirs) for r in rivals):
            kept.append(match)
    return kept


def _common_subject(one: Subject | None, other: Subject | None) -> Subject | None:
    """The narrowest subject above both. Tennis and golf share only a field, which is too little."""
    if not (one and other):
        return None
    above = [each for each in one.lineage if each in other.lineage]
    return above[-1] if above and (above[-1].parent or above[-1] in (one, other)) else None
