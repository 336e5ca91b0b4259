"""Making a card, and using someone else's."""

from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from agent.base.addresses import key_of
from agent.base.config import whole_address
from agent.base.errors import BadUsage, in_field
from agent.core import seeding, topic_storage
from agent.core.agent import Agent
from agent.core.recording import CARD
from agent.core.scoring import judge
from agent.profile import card as cards
from agent.profile.card import Card
from agent.profile.comparison import shared_topics
from agent.profile.judging.relevance import Surface
from agent.profile.ontology.mapping import Ontology
from agent.profile.topics.labels import describing_terms
from agent.profile.topics.tree import Tree
from agent.text.document import Document
from profile_store import experiences

CARD_INTEREST = 0.5  # Less than a page read through, so that real reading soon takes over.


def make(
    agent: Agent, topic_ids: Sequence[int], recommend: Sequence[str], name: str = ""
) -> dict[str, Any]:
    """A card of these topics, their subtopics that are not muted, and some pages that were read."""
    if not topic_ids:
        with in_field("topic"):
            raise BadUsage("Choose at least one topic for the card.")
    recommend = list(map(whole_address, recommend))
    with agent.learner.reading() as profile, agent.store.reading() as db:
        tree = profile.hierarchy
        tree.require(*topic_ids)
        numbers = {each: n for n, each in enumerate(_chosen(tree, set(topic_ids)), start=1)}

        def terms(topic_id: int) -> list[str]:
            shared = [each for each in tree.branch(topic_id) if each in numbers]
            return describing_terms(topic_storage.openings(db, tree, shared), tree.cases.idf)

        topics = [
            {
                "id": number,
                "parent": next((numbers[up] for up in tree.ancestors(each) if up in numbers), None),
                "label": tree.topics[each].label,
                "terms": terms(each),
            }
            for each, number in numbers.items()
        ]
        read = experiences.learned_by_key(db, map(key_of, recommend))
    if unknown := [url for url in recommend if key_of(url) not in read]:
        with in_field("recommend"):
            raise BadUsage(
                f"Only pages in your history can be recommended, and {unknown[0]} is not."
            )
    pages = [{"url": page.url, "title": page.title} for page in read.values()]
    content = {"name": name, "topics": topics, "recommendations": pages}
    try:
        return Card.model_validate({"format": cards.FORMAT, "version": 1, **content}).model_dump()
    except ValidationError as error:
        part = next(iter(error.errors()[0]["loc"]), "")
        with in_field({"name": "name", "recommendations": "recommend"}.get(str(part), "topic")):
            raise BadUsage(f"That card cannot be made: {cards.problem_in(error)}.") from error


def compare(agent: Agent, content: str) -> dict[str, Any]:
    """The topics in common, and the other's recommendations by this profile. Nothing is learned."""
    card = cards.read(content)
    theirs = {topic.id: topic for topic in card.topics}
    described = agent.describer.describe([topic.document for topic in card.topics])
    vectors = {topic_id: each.vector for topic_id, each in zip(theirs, described, strict=True)}
    pages = [Document(each.url, each.title) for each in card.recommendations]
    ontology = Ontology.of(agent.describer)
    ranking = judge(agent, pages, Surface.PAGES)
    with agent.learner.reading() as profile, agent.store.reading() as db:
        matches = shared_topics(profile.hierarchy, theirs, vectors, ontology)
        labels = {topic.id: topic.label for topic in profile.hierarchy.topics.values()}
        read = experiences.learned_by_key(db, (key_of(page.url) for page in pages))
    touched = {match.theirs for match in matches}
    for topic in reversed(card.topics):
        if topic.id in touched and topic.parent:
            touched.add(topic.parent)
    return {
        "name": card.name,
        "shared": [
            {
                "theirs": theirs[match.theirs].label,
                "mine": labels[match.mine],
                "topic_id": match.mine,
                "subject": match.subject and match.subject.name,
                "similarity": round(match.similarity, 4),
            }
            for match in matches
        ],
        "only_theirs": [t.label for t in card.topics if t.parent is None and t.id not in touched],
        "recommendations": [
            {
                "url": pages[index].url,
                "title": pages[index].title,
                "relevance": round((judged := ranking.judgements[index]).relevance, 4),
                "topic": labels.get(judged.topics[0][0]) if judged.topics else None,
                "read": key_of(pages[index].url) in read,
            }
            for index in ranking.order
        ],
    }


def seed(agent: Agent, content: str) -> dict[str, int]:
    """Add a card's topics to the profile. Its recommendations are not learned."""
    card = cards.read(content)
    labels = {None: ""} | {topic.id: topic.label for topic in card.topics}
    seeds = [seeding.Seed(each.label, each.terms, labels[each.parent]) for each in card.topics]
    reason = f"from the card of {card.name}" if card.name else "from a card"
    added = seeding.seed_topics(agent, seeds, CARD_INTEREST, CARD, reason)
    return {"topics": len(seeds), "added": added}


def _chosen(tree: Tree, topic_ids: set[int]) -> list[int]:
    """The given topics and their unmuted subtopics, with parents first."""
    chosen: list[int] = []
    for top in tree.children(None):
        for each in tree.branch(top):
            topic = tree.topics[each]
            if each in topic_ids or (topic.parent_id in chosen and not topic.muted):
                chosen.append(each)
    return chosen
