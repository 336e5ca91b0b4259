"""The ranker with the user's own data: for our page, the API, engines' pages and the evaluator."""

from collections.abc import Mapping, Sequence

import numpy as np

from agent.base.addresses import site_of
from agent.core.agent import Agent
from agent.features.search.merging import Candidate
from agent.features.search.ranking.ranker import SearchRanking, rank
from agent.features.search.ranking.shortlist import shortlist
from agent.features.search.ranking.use import USUAL_DAYS, Use
from agent.profile.judging.model import fitted
from agent.profile.judging.retrieval import Evidence, Retrieval
from agent.profile.similarity import Items
from agent.text.document import Document
from profile_store import clicks, site_visits
from profile_store.database import Store


def judge_results(
    agent: Agent,
    query: str,
    candidates: Sequence[Candidate],
    *,
    personal: bool = True,
    topic_id: int | None = None,
    full_texts: Mapping[str, Document] = {},
) -> SearchRanking:
    """Judges merged results by the profile, by one topic of it, or without it. Blocks."""
    if not candidates:
        return SearchRanking([], personalised=False)

    def retrieve(results: Items) -> tuple[Evidence, Items] | None:
        with agent.learner.reading() as profile:
            if not (personal and len(profile.cases)):
                return None
            retrieval = Retrieval(profile, agent.now(), topic_id)
            return retrieval.matching(results), retrieval.objections

    use = _use(agent.store, candidates) if personal else Use.none(len(candidates))
    listed = shortlist(candidates, query, agent.describer, retrieve, use.opened_lifts, full_texts)
    return rank(listed, use, fitted(listed.by_spelling), is_one_topic=topic_id is not None)


def _use(store: Store, candidates: Sequence[Candidate]) -> Use:
    sites = [site_of(each.hit.url) for each in candidates]
    with store.reading() as db:
        days = site_visits.days(db, set(sites), USUAL_DAYS)
        opened = clicks.counts(db, set(sites), (each.key for each in candidates))
    return Use(
        np.array([days[site] for site in sites], float),
        np.array([opened.get(each.key, 0) for each in candidates], float),
    )
