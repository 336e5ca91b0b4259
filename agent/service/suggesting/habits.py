"""Relationships and routines, worked out from the stored visits when they are asked for.

The work uses a snapshot of the store and never the learner's lock, so no search waits for it.
"""

import threading
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from agent.newspaper.schedule import Moment
from agent.profile import routines
from agent.profile.relationships import Relationship, discover
from agent.profile.routines import CYCLES, HOURS, Forecast, Integers, Readings
from agent.profile.topics import tree
from agent.service.agent import Agent
from agent.service.forget_listeners import Forgotten
from profile_store import habits, sources, state, topics
from profile_store.database import Connection
from profile_store.records import DAY, HOUR
from profile_store.topics import Topic

NOTICEABLE = 0.02  # A smaller change in the number of visits hardly moves a forecast.


@dataclass(frozen=True)
class Outline:
    """The topics at one revision of the profile."""

    revision: int
    topics: dict[int, Topic]

    @cached_property
    def lineages(self) -> dict[int, tuple[int, ...]]:
        def lineage(topic_id: int | None) -> tuple[int, ...]:
            return () if topic_id is None else (*lineage(self.topics[topic_id].parent_id), topic_id)

        return {topic_id: lineage(topic_id) for topic_id in self.topics}

    def require(self, topic_id: int) -> Topic:
        return tree.known(self.topics, topic_id)


@dataclass(frozen=True)
class Snapshot:
    outline: Outline
    visits: int
    taken_at: float
    readings: Readings

    @cached_property
    def times(self) -> dict[int, Integers]:
        return routines.by_topic(self.readings, self.outline.lineages)

    @cached_property
    def relationships(self) -> list[Relationship]:
        return discover(self.readings, self.outline.lineages)

    @cached_property
    def forecast(self) -> Forecast:
        tops = [topic.id for topic in self.outline.topics.values() if topic.parent_id is None]
        return Forecast(self.times, tops)

    def prepare(self) -> None:
        """Do now what an edition would otherwise wait for."""
        _ = self.forecast, self.relationships


class Habits:
    """Keeps the last outline and snapshot for as long as they are true."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._lock = threading.Lock()
        self._outline = Outline(-1, {})
        self._snapshot: Snapshot | None = None
        agent.on_forget.add(self._forget)

    def _forget(self, _: Forgotten) -> None:
        with self._lock:
            self._outline, self._snapshot = Outline(-1, {}), None

    def outline(self, db: Connection) -> Outline:
        outline, revision = self._outline, state.get(db, "revision") or 0
        if outline.revision != revision:
            outline = self._outline = Outline(revision, {t.id: t for t in topics.load(db)})
        return outline

    def current(self) -> Snapshot:
        with self._lock, self._agent.store.reading() as db:
            outline, visits, last = self.outline(db), habits.visit_count(db), self._snapshot
            now = self._agent.now()
            is_same = last and (last.outline.revision, last.visits) == (outline.revision, visits)
            if last and is_same and last.taken_at <= now:
                return last
            # Ages run from the latest reading, so one from a wrong clock would outweigh the rest.
            readings = Readings(*habits.readings(db, until=now + DAY))
            self._snapshot = Snapshot(outline, visits, now, readings)
            return self._snapshot

    def recent(self, db: Connection) -> Snapshot:
        """A snapshot that may lack the last few readings, for those who cannot wait."""
        last = self._snapshot
        if last and abs(self._agent.now() - last.taken_at) < HOUR:
            visits_since = abs(habits.visit_count(db) - last.visits)
            if visits_since <= NOTICEABLE * last.visits:
                return last
        return self.current()


def relationships(agent: Agent) -> list[dict[str, Any]]:
    """The rules between topics, the surest first. `afterwards`: "to" is mostly read second."""
    snapshot = agent.part(Habits).current()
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


def hours(agent: Agent) -> dict[int, list[int]]:
    """For each topic, the readings in or below it at each local hour."""
    times = agent.part(Habits).current().times
    return {topic_id: routines.counts(local, HOURS).tolist() for topic_id, local in times.items()}


def routine(agent: Agent, topic_id: int) -> dict[str, Any]:
    """All that the macros of `habits.html` show about one topic."""
    snapshot = agent.part(Habits).current()
    topic, local = snapshot.outline.require(topic_id), snapshot.times[topic_id]
    lineage = snapshot.outline.lineages[topic_id]
    with agent.store.reading() as db:
        quiet = habits.all_quiet_hours(db).get(topic_id)
        search = next((each for each in sources.load(db) if each.topic_id == topic_id), None)
    return {
        "topic": topic,
        "counts": {cycle.name: routines.counts(local, cycle).tolist() for cycle in CYCLES},
        "habits": {cycle.name: routines.habit(local, cycle) for cycle in CYCLES},
        "share_now": snapshot.forecast.shares(Moment.at(agent.now()).local)[topic_id],
        "next": [r for r in relationships(agent) if r["afterwards"] and r["from"] in lineage],
        "quiet": quiet,
        "search": search,
    }
