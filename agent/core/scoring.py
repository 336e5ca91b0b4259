"""The scorer of links and pages: marks, the newspaper and the evaluator all come here."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import batched, chain

import numpy as np

from agent.base.addresses import site_of
from agent.core.agent import Agent
from agent.profile import forgetting
from agent.profile.judging import relevance
from agent.profile.judging.relevance import Ranking, Surface
from agent.profile.judging.retrieval import Examples, Retrieval
from agent.profile.similarity import Items
from agent.text.description import Description
from agent.text.document import Document
from profile_store import feedback

BATCH = 400  # Documents that are compared with one another, at a cost that grows as the square.
FOLLOWED_LINK = 0.1  # The weight of a clicked link, where a page that was read has 1.


def judge(
    agent: Agent,
    documents: Sequence[Document],
    surface: Surface,
    descriptions: Sequence[Description] | None = None,
) -> Ranking:
    """Judges documents by the profile. Blocks, and changes nothing."""
    if not documents:
        return Ranking([], personalised=False)
    described = descriptions or agent.describer.describe(documents)
    groups = _language_groups(described, surface)
    batches = [
        Items.of([described[i] for i in batch], (site_of(documents[i].url) for i in batch))
        for group in groups
        for batch in batched(group, BATCH)
    ]
    examples = _followed_links(agent) if surface is Surface.LINKS else None
    with agent.learner.reading() as profile:
        retrieval = Retrieval(profile, agent.now())
        ranking = relevance.rank_by_interests(retrieval, batches, surface, examples)
    judged = dict(zip(chain(*groups), ranking.judgements, strict=True))
    return replace(ranking, judgements=[judged[index] for index in range(len(documents))])


def _language_groups(described: Sequence[Description], surface: Surface) -> list[Sequence[int]]:
    """Which documents are judged together. Foreign ones are scored on a separate scale."""
    everything = range(len(described))
    foreign = [index for index in everything if not described[index].understood]
    # Among foreign links, those that pass for English are mostly too short to tell.
    is_foreign_page = surface is Surface.LINKS and 2 * len(foreign) > len(described)
    if is_foreign_page:
        return [everything]
    return [[index for index in everything if described[index].understood], foreign]


def _followed_links(agent: Agent) -> Examples | None:
    with agent.store.reading() as db:
        links = feedback.links(db)
    if not links:
        return None
    described = agent.describer.describe(Document(title=link.title) for link in links)
    weights = forgetting.weights(np.array([link.at for link in links]), agent.now())
    return Examples(Items.of(described, (link.site for link in links)), FOLLOWED_LINK * weights)
