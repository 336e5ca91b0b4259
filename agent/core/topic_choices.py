"""Choosing a topic to search within."""

from typing import Any

from agent.base.errors import BadUsage
from agent.core.learner import Learner
from agent.text.query import one_line


def topic_choices(learner: Learner) -> list[dict[str, Any]]:
    """The topics, each after its parent. Counts no pages, so it is quick."""
    with learner.reading() as profile:
        tree = profile.hierarchy
        paths = sorted(
            [(tree.topics[each].label.casefold(), each) for each in reversed(tree.lineage(id))]
            for id in tree.topics
        )
        return [
            {"id": id, "label": tree.topics[id].label, "depth": len(above)}
            for *above, (_, id) in paths
        ]


def topic_named(learner: Learner, name: str) -> int:
    """The topic with this id, or else with this label."""
    with learner.reading() as profile:
        topics = profile.hierarchy.topics.values()
        ids = {t.label.casefold(): t.id for t in topics} | {str(t.id): t.id for t in topics}
    if topic_id := ids.get(one_line(name).casefold()):
        return topic_id
    raise BadUsage(f"There is no topic {name!r:.80}; the profile lists them.")
