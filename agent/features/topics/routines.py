"""The rules between topics, and the hours at which each is read, as the profile shows them."""

from typing import Any

from agent.core.agent import Agent
from agent.core.habits import Habits
from agent.profile import routines
from agent.profile.routines import CYCLES, HOURS
from profile_store import habits, sources


def relationships(known_habits: Habits) -> list[dict[str, Any]]:
    """The rules between topics, the surest first. `afterwards`: "to" is mostly read second."""
    snapshot = known_habits.current()
    known = snapshot.outline.topics
    return [
        {
            "from": rule.antecedent,
            "to": rule.consequent,
            "support": round(rule.support, 4),
            "confidence": round(rule.confidence, 4),
            "afterwards": rule.afterwards,
            "from_label": known[rule.antecedent].label,
            "to_label": known[rule.consequent].label,
        }
        for rule in snapshot.relationships
    ]


def hours(known_habits: Habits) -> dict[int, list[int]]:
    """For each topic, the readings in or below it at each local hour."""
    times = known_habits.current().times
    return {topic_id: routines.counts(local, HOURS).tolist() for topic_id, local in times.items()}


def routine(agent: Agent, topic_id: int) -> dict[str, Any]:
    """The values that the macros of `habits.html` show about one topic."""
    snapshot = agent.habits.current()
    topic, local = snapshot.outline.require(topic_id), snapshot.times[topic_id]
    now = agent.now()
    lineage = snapshot.outline.lineages[topic_id]
    with agent.store.reading() as db:
        quiet = habits.all_quiet_hours(db).get(topic_id)
        search = next((each for each in sources.load(db) if each.topic_id == topic_id), None)
    return {
        "topic": topic,
        "counts": {cycle.name: routines.counts(local, cycle).tolist() for cycle in CYCLES},
        "habits": {cycle.name: routines.habit(local, cycle) for cycle in CYCLES},
        "share_now": snapshot.forecast.shares(int(now + agent.utc_offset()))[topic_id],
        "next": [
            r for r in relationships(agent.habits) if r["afterwards"] and r["from"] in lineage
        ],
        "quiet": quiet,
        "search": search,
    }
