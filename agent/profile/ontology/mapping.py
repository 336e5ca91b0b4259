"""Maps pages, and groups of them, onto the subjects of the reference ontology."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from agent.profile.ontology.subjects import Subject, subjects, under
from agent.text.description import Describer
from agent.text.encoder import Vector

type Shares = NDArray[np.float32]

TEMPERATURE = 0.04  # A subject whose cosine is lower by this much is e times less likely.
NO_SUBJECT = 0.25  # A page that is no nearer than this to any subject is probably on none.
OTHER_FIELD = 0.2  # By how much a page must prefer another field to be foreign to a topic's.

# What a subject needs to cover a group.
SHARP = 0.025  # The temperature here, at which most pages have one subject.
MIN_SHARE = 0.35  # Of all the pages.
CHANCE = 0.5  # This many pages more, since one of two or three is often there by chance.
FIELD_LEAD = 1.5  # A field's share over the next one's.
MAJORITY = 0.65  # Of the pages that are on it or on a subject beside it.
OF_PARENT = 0.7  # Those count as at least this share of the pages on its parent.
OF_PART = 0.2  # Of the pages of each subtopic.


class Ontology:
    """The subjects as one model sees them. Without `vectors`, no page is on any subject."""

    def __init__(self, vectors: Vector | None = None) -> None:
        self.vectors = vectors

    @classmethod
    def of(cls, describer: Describer) -> Ontology:
        return cls(describer.stored_vectors(_texts()))

    def cosines(self, pages: Vector) -> Vector:
        """A row for each page, and a column for each subject."""
        if self.vectors is None:
            return np.zeros((len(pages), len(subjects())), np.float32)
        return np.asarray(pages @ self.vectors.T)

    def shares(self, pages: Vector, temperature: float = TEMPERATURE) -> Shares:
        """For each page and subject, the chance that the page is on it or on one under it."""
        odds = np.exp((self.cosines(pages) - NO_SUBJECT) / temperature)
        shares = odds / (odds.sum(axis=1, keepdims=True) + 1) @ _lineages()
        return np.asarray(shares * (self.vectors is not None), np.float32)

    def foreign(self, pages: Vector, topics: Vector) -> NDArray[np.bool_]:
        """For each page and topic, whether a subject in another field suits the page better."""
        fields = _nearest_in(self.cosines(pages), under(None))
        of_topics = _nearest_in(self.cosines(topics), under(None)).argmax(axis=1)
        best = fields.max(axis=1, keepdims=True)
        return np.asarray((best > fields[:, of_topics] + OTHER_FIELD) & (best > pages @ topics.T))

    def covering(
        self, pages: Vector, parts: Sequence[Vector] = (), majority: float = MAJORITY
    ) -> Subject | None:
        """The narrowest subject that most of these pages are on, and each of their `parts` too."""
        whole, *of_parts = (self.shares(each, SHARP).mean(axis=0) for each in (pages, *parts))
        least = MIN_SHARE + CHANCE / max(len(pages), 2)
        found: Subject | None = None
        while choices := under(found):
            columns = [each.index for each in choices]
            best = choices[whole[columns].argmax()]
            share = whole[best.index]
            if found:  # Pages that are on the parent as a whole, or elsewhere, count for little.
                needed = majority * max(whole[columns].sum(), OF_PARENT * whole[found.index])
            else:  # A bare title often suits a wrong field, but such errors scatter.
                needed = FIELD_LEAD * np.sort(whole[columns])[-2]
            if share < max(least, needed) or any(p[best.index] < OF_PART for p in of_parts):
                break
            found = best
        return found


NO_ONTOLOGY = Ontology()


def of_fields(shares: Shares) -> Shares:
    """The columns of the fields alone."""
    return shares[:, [each.index for each in under(None)]]


def _nearest_in(cosines: Vector, siblings: tuple[Subject, ...]) -> Vector:
    """For each row and sibling, the best cosine with that subject or with one under it."""
    end = np.flatnonzero(_lineages()[:, siblings[-1].index])[-1] + 1
    return np.maximum.reduceat(cosines[:, :end], [each.index for each in siblings], axis=1)


@cache
def _texts() -> tuple[str, ...]:
    return tuple(f"{each.name}. {each.words}" for each in subjects())


@cache
def _lineages() -> Shares:
    """A row for each subject, with 1 for itself and for all above it."""
    rows = np.zeros((len(subjects()), len(subjects())), np.float32)
    for subject in subjects():
        rows[subject.index, [each.index for each in subject.lineage]] = 1
    return rows
