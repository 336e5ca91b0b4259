"""The hierarchy of topics (section 3.3 of the paper)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from agent.profile.cases import CaseBase
from profile_store.records import Case
from profile_store.topics import Topic

SIMILARITY_THRESHOLD = 0.35


@dataclass
class Changes:
    """What has to be written for the store to match the hierarchy."""

    topics: set[int] = field(default_factory=set)
    placements: dict[int, int | None] = field(default_factory=dict)


class Hierarchy:
    def __init__(self, topics: Iterable[Topic], cases: CaseBase, last_id: int = 0) -> None:
        self.topics = {topic.id: topic for topic in topics}
        self.changes = Changes()
        self._cases = cases
        self._last_id = max([last_id, *self.topics])
        self._sums = {
            topic_id: cases.vectors(members).sum(axis=0)
            for topic_id in self.topics
            if (members := self.members(topic_id))
        }

    def members(self, topic_id: int) -> list[int]:
        return [int(i) for i in self._cases.ids[self._cases.topic_ids == topic_id]]

    def place(self, cases: Sequence[Case], folders: Mapping[int, tuple[str, ...]]) -> None:
        for case in cases:
            if case.topic_id is not None or case.rating < 0:
                continue
            vector = self._cases.vectors([case.id])[0]
            best = self.classify(vector)
            if best and best[0][1] >= SIMILARITY_THRESHOLD:
                topic_id = best[0][0]
            else:
                topic_id = self._last_id = self._last_id + 1
                self.topics[topic_id] = Topic(topic_id)
            self._sums[topic_id] = self._sums.get(topic_id, 0) + vector
            self._cases.assign([case.id], topic_id)
            self.changes.topics.add(topic_id)
            self.changes.placements[case.id] = topic_id

    def withdraw(self, ids: Iterable[int]) -> None:
        gone = set(ids)
        for topic_id in list(self.topics):
            if gone.intersection(members := self.members(topic_id)):
                self.changes.topics.add(topic_id)
                if gone.issuperset(members):
                    del self.topics[topic_id], self._sums[topic_id]

    def ancestors(self, topic_id: int) -> list[int]:
        """The topics above this one, nearest first."""
        parent = self.topics[topic_id].parent_id
        return [] if parent is None else [parent, *self.ancestors(parent)]

    def descendants(self, topic_id: int) -> list[int]:
        """The topics below this one, without itself."""
        return [other for other in self.topics if topic_id in self.ancestors(other)]

    def classify(self, vector: NDArray[np.float32]) -> list[tuple[int, float]]:
        """The evidence, from 0 to 1, that a document belongs to each topic; strongest first."""
        evidence = [
            (topic_id, max(0.0, float(total @ vector / (np.linalg.norm(total) or 1))))
            for topic_id, total in self._sums.items()
        ]
        return sorted(evidence, key=lambda pair: -pair[1])
