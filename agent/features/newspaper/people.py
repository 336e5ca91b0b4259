"""The people whose cards the user follows, and what their recommendations add to an item."""

from collections.abc import Sequence
from dataclasses import replace

from agent.core.agent import Agent
from agent.profile import peers
from agent.profile.card import CardTopic
from agent.profile.judging.relevance import Ranking
from agent.profile.peers import Peer
from agent.text.description import Description
from profile_store import recommendations
from profile_store.newspaper import Item


class People:
    """Use one for a run of items only, since it keeps each person's agreement with the user."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._peers: dict[int, Peer] = {}

    def recommending(self, items: Sequence[Item]) -> list[list[Peer]]:
        with self._agent.store.reading() as db:
            people = recommendations.people(db, [item.id for item in items])
        return [[self._peer(source_id) for source_id in people[item.id]] for item in items]

    def weigh_in(
        self, ranking: Ranking, items: Sequence[Item], described: Sequence[Description]
    ) -> Ranking:
        """The items' ranking, with their recommendations. What was muted or disliked stays down."""
        judgements = [
            judged
            if judged.unwanted
            else replace(
                judged, relevance=peers.relevance_with(judged.relevance, each.vector, people)
            )
            for judged, each, people in zip(
                ranking.judgements, described, self.recommending(items), strict=True
            )
        ]
        return replace(ranking, judgements=judgements)

    def _peer(self, source_id: int) -> Peer:
        if source_id not in self._peers:
            with self._agent.store.reading() as db:
                listed, recommended, known = recommendations.of_person(db, source_id)
            topics = {topic.id: topic for topic in map(CardTopic.model_validate, listed)}
            described = self._agent.describer.describe(each.document for each in topics.values())
            vectors = {id: each.vector for id, each in zip(topics, described, strict=True)}
            with self._agent.learner.reading() as profile:
                self._peers[source_id] = Peer.of(
                    profile.hierarchy, topics, vectors, recommended, known
                )
        return self._peers[source_id]
