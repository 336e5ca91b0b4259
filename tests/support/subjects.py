"""Cases with planted subjects, for testing the hierarchy without a model or a store."""

import numpy as np

from agent.profile.cases import CaseBase, pack
from agent.profile.ontology.mapping import Ontology
from agent.profile.topics.hierarchy import Hierarchy
from profile_store.records import Case

DIMENSIONS = 384


def no_terms(ids):
    return {id: {} for id in ids}


class Reader:
    """Reads pages on subjects such as "food/bread", which is akin to "food/cheese"."""

    def __init__(self, seed=0):
        self.chance = np.random.default_rng(seed)
        self.cases = CaseBase(no_terms)
        self.tree = Hierarchy([], self.cases)
        self.subject_of = {}
        self._directions = {}

    def vector(self, subject):
        parts = subject.split("/")
        paths = ["/".join(parts[: end + 1]) for end in range(len(parts))]
        for path in paths:
            self._directions.setdefault(path, self._random())
        total = sum(self._directions[path] for path in paths) + self._random()
        return (total / np.linalg.norm(total)).astype(np.float32)

    def read(self, *subjects, rating=0, folder=()):
        """Reads a page on each subject, in one batch, and gives their ids."""
        batch = []
        for subject in subjects:
            id = len(self.subject_of) + 1
            self.subject_of[id] = subject
            batch.append(
                Case(
                    id=id, site=f"{id}.example", read_at=float(id), interest=0.8, rating=rating,
                    successes=0, failures=0, topic_id=None,
                    vector=pack(self.vector(subject)),
                )
            )  # fmt: skip
        self.cases.add(batch)
        self.tree.place(batch, {case.id: folder for case in batch if folder}, Ontology())
        return [case.id for case in batch]

    def browse(self, subjects, each):
        """Reads `each` pages on every subject, one at a time and in any order."""
        for subject in self.chance.permutation(list(subjects) * each):
            self.read(str(subject))

    def subjects_in(self, topic_id):
        return {self.subject_of[id] for id in self.tree.members(topic_id)}

    def topic(self, *subjects):
        """The largest topic that holds pages on just these subjects, or None."""
        found = [id for id in self.tree.topics if self.subjects_in(id) == set(subjects)]
        return max(found, key=self.tree.sizes().get, default=None)

    def _random(self):
        return self.chance.normal(0, DIMENSIONS**-0.5, DIMENSIONS)
