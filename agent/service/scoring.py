"""The one scorer: searches, link marks, the newspaper and the evaluator all come here."""

from collections.abc import Sequence
from itertools import batched

import numpy as np

from agent.addresses import site_of
from agent.profile import forgetting
from agent.profile.judging import relevance
from agent.profile.judging.relevance import Ranking, Surface
from agent.profile.judging.retrieval import Examples, Retrieval
from agent.profile.similarity import Items
from agent.service.agent import Agent
from agent.text.description import Description
from agent.text.document import Document
from profile_store import feedback

BATCH = 400  # Documents that are compared with one another, at a cost that grows as the square.
FOLLOWED_LINK = 0.1  # Beside 1 for a page that was read: a click promises less.


def judge(
    agent: Agent,
    documents: Sequence[Document],
    surface: Surface,
    query: str = "",
    topic_id: int | None = None,
    descriptions: Sequence[Description] | None = None,
) -> Ranking:
    """Judges documents by the profile, or by one topic of it. Blocks, and changes nothing."""
    if not documents:
        return Ranking([], False, surface)
    described = descriptions or agent.describer.describe(documents)
    batches = [
        Items.of([described[i] for i in batch], (site_of(documents[i].url) for i in batch))
        for batch in batched(range(len(documents)), BATCH)
    ]
    if surface is Surface.SEARCH:
        [asked] = agent.describer.describe([Document(title=query)])
        with agent.learner.reading() as profile:
            return relevance.rank_results(Retrieval(profile, agent.now(), topic_id), batches, asked)
    examples = _followed_links(agent) if surface is Surface.LINKS else None
    with agent.learner.reading() as profile:
        retrieval = Retrieval(profile, agent.now(), topic_id)
        return relevance.rank_by_interests(retrieval, batches, surface, examples)


def _followed_links(agent: Agent) -> Examples | None:
    with agent.store.reading() as db:
        links = feedback.links(db)
    if not links:
        return None
    described = agent.describer.describe(Document(title=link.title) for link in links)
    weights = forgetting.weights(np.array([link.at for link in links]), agent.now())
    return Examples(Items.of(described, (link.site for link in links)), FOLLOWED_LINK * weights)
