"""Relationships and routines, worked out from the stored visits when they are asked for.

The work uses a snapshot of the store and never the learner's lock, so no search waits for it.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from agent.core.events import Forgotten
from agent.profile import routines
from agent.profile.relationships import Relationship, discover
from agent.profile.routines import Forecast, Integers, Readings
from agent.profile.topics import tree
from profile_store import habits, state, topics
from profile_store.database import Connection, Store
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
        """Compute the cached properties now, so that an edition does not wait for them."""
        _ = self.forecast, self.relationships


class Habits:
    """Caches the last outline and snapshot until the profile or its visits change."""

    def __init__(self, store: Store, clock: Callable[[], float]) -> None:
        self._store = store
        self._now = clock
        self._lock = threading.Lock()
        self._outline = Outline(-1, {})
        self._snapshot: Snapshot | None = None

    def forget(self, _: Forgotten) -> None:
        with self._lock:
            self._outline, self._snapshot = Outline(-1, {}), None

    def outline(self, db: Connection) -> Outline:
        outline, revision = self._outline, state.get(db, "revision") or 0
        if outline.revision != revision:
            outline = self._outline = Outline(revision, {t.id: t for t in topics.load(db)})
        return outline

    def current(self) -> Snapshot:
        with self._lock, self._store.reading() as db:
            outline, visits, last = self.outline(db), habits.visit_count(db), self._snapshot
            now = self._now()
            is_same = last and (last.outline.revision, last.visits) == (outline.revision, visits)
            if last and is_same and last.taken_at <= now:
                return last
            # Skip visits dated in the future: ages count from the latest, so those would dominate.
            readings = Readings(*habits.readings(db, until=now + DAY))
            self._snapshot = Snapshot(outline, visits, now, readings)
            return self._snapshot

    def recent(self, db: Connection) -> Snapshot:
        """A snapshot that may lack the last few readings, for callers that cannot wait."""
        last = self._snapshot
        if last and abs(self._now() - last.taken_at) < HOUR:
            visits_since = abs(habits.visit_count(db) - last.visits)
            if visits_since <= NOTICEABLE * last.visits:
                return last
        return self.current()
