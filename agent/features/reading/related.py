"""Related reading, as in Calvin: pages read earlier, on this subject and in a similar context."""

from collections.abc import Sequence

import numpy as np

from agent.base.addresses import key_of
from agent.base.observation import is_placeholder
from agent.core.agent import Agent
from agent.text.description import hashed
from agent.text.document import Document
from profile_store import experiences
from profile_store.records import Experience

MOST_PAGES = 5
CANDIDATES = 30
LEAST_COSINE = 0.35  # Below this, two pages are seldom on one subject.
CONTEXT_SECONDS = 30 * 60  # What was read this close together belonged to one task.
CONTEXT_WEIGHT = 0.5


def related_reading(agent: Agent, document: Document) -> list[Experience]:
    """The pages most like this one, preferring those read among pages like the ones read now."""
    (description,) = agent.describer.describe([document])
    with agent.learner.reading() as profile:
        cases = profile.cases

        def context(at: float, without: Sequence[int] = ()) -> np.ndarray:
            is_near = (np.abs(cases.read_at - at) < CONTEXT_SECONDS) & (cases.rating >= 0)
            ids = np.setdiff1d(cases.ids[is_near], without)[-CANDIDATES:]
            total = cases.vectors(ids.tolist()).sum(axis=0)
            return np.asarray(total / (np.linalg.norm(total) or 1))

        cosines = dict(cases.nearest(description.vector, CANDIDATES))
        if not description.understood:
            words, terms = hashed(description.terms), cases.terms(list(cosines))
            cosines = {id: words @ hashed(each) for id, each in zip(cosines, terms, strict=True)}
        nearest = {id: cosine for id, cosine in cosines.items() if cosine >= LEAST_COSINE}
        if not nearest:
            return []
        present = context(agent.now())
        times = cases.read_at[cases.rows(nearest)]
        scores = {
            id: cosine + CONTEXT_WEIGHT * float(present @ context(at, without=[id]))
            for (id, cosine), at in zip(nearest.items(), times, strict=True)
        }
    with agent.store.reading() as db:
        pages = experiences.by_id(db, scores).values()
    read = (page for page in pages if page.rating >= 0 and not is_placeholder(page.url))
    others = [page for page in read if page.key != key_of(document.url)]
    return sorted(others, key=lambda page: -scores[page.id])[:MOST_PAGES]
