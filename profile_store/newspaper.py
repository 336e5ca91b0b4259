"""The newspaper's items: what arrived, what the scorer said of it, and what has been shown."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    Float,
    ForeignKey,
    Index,
    Integer,
    Select,
    String,
    Table,
    bindparam,
    func,
    select,
)
from sqlalchemy.dialects.sqlite import insert

from profile_store import forgotten
from profile_store.experiences import experiences
from profile_store.schema import among, cascading, metadata
from profile_store.sources import sources
from profile_store.topics import topics


class Verdict(StrEnum):
    WAITING = "waiting"
    WANTED = "wanted"
    UNKNOWN = "unknown"
    UNWANTED = "unwanted"


items = Table(
    "items",
    metadata,
    Column("id", Integer, primary_key=True),
    cascading("source_id", "sources.id", nullable=False, index=True),
    Column("key", String, nullable=False, unique=True),
    Column("url", String, nullable=False),
    Column("site", String, nullable=False),
    Column("title", String, nullable=False),
    Column("summary", String, nullable=False),
    Column("published_at", Float, nullable=False),
    Column("at", Float, nullable=False),  # When it arrived.
    Column("story", Integer, index=True),  # Near-duplicates all have the id of the first of them.
    Column("verdict", String, nullable=False, default=Verdict.WAITING),
    Column("stale", Boolean, nullable=False, default=True, index=True),
    Column("relevance", Float, nullable=False, default=0),
    Column("merit", Float, nullable=False, default=0),
    Column("topic_id", ForeignKey("topics.id", ondelete="SET NULL")),
    Column("cases", JSON, nullable=False, default=[]),
    Column("shown_at", Float, index=True),
    Index(None, "topic_id", "verdict", "merit"),
    Index(None, "verdict", "merit"),
    sqlite_autoincrement=True,
)


@dataclass(frozen=True, slots=True)
class Item:
    id: int
    key: str
    url: str
    site: str
    title: str
    summary: str
    published_at: float
    source_id: int
    story: int | None
    relevance: float
    topic_id: int | None
    cases: list[int]  # The experiences that support suggesting it.
    shown_at: float | None
    source: str
    followed: bool  # Its source is a standing search.


_ITEMS: Select[*tuple[Any, ...]] = select(
    *(items.c[field.name] for field in fields(Item)[:-2]),
    sources.c.title,
    sources.c.topic_id.is_not(None),
).join_from(items, sources)

_same_story = items.alias("same_story")
# Asking for more like an item makes an experience of it, but is not reading it.
_is_read = (experiences.c.rating <= 0) | (
    experiences.c.id.is_not(None) & _same_story.c.shown_at.is_(None)
)
_is_news = items.c.story.is_not(None) & ~(
    select(_same_story.c.id)
    .outerjoin(experiences, (experiences.c.key == _same_story.c.key) & ~experiences.c.seen_only)
    .where(
        _same_story.c.story == items.c.story,
        (_same_story.c.shown_at < bindparam("since")) | _is_read,
    )
    .exists()
)
# These are built once, since building a query takes longer than running it.
_BEST = _ITEMS.where(_is_news).order_by(items.c.merit.desc()).limit(bindparam("most"))
_WANTED = _BEST.offset(bindparam("taken")).where(
    items.c.topic_id.is_not_distinct_from(bindparam("topic")), items.c.verdict == Verdict.WANTED
)
_UNKNOWN = _BEST.where(items.c.verdict == Verdict.UNKNOWN)
_TOPICS_WITH_ITEMS = select(topics.c.id).where(
    select(items).where(items.c.topic_id == topics.c.id, items.c.verdict == Verdict.WANTED).exists()
)
_LINKS = select(items.c.story, items.c.site, items.c.url).where(
    items.c.story.in_(bindparam("stories", expanding=True))
)


def wanted(db: Connection, topic_id: int | None, since: float) -> Iterator[Item]:
    """A topic's items whose story was neither read nor shown before `since`, the best first.

    Most topics get a place or two, so each query asks for only twice as many as the last.
    """
    taken, most = 0, 2
    while True:
        asked = {"topic": topic_id, "since": since, "taken": taken, "most": most}
        rows = db.execute(_WANTED, asked).all()
        yield from (Item(*row) for row in rows)
        if len(rows) < most:
            return
        taken, most = taken + most, 2 * most


def unknown(db: Connection, since: float, most: int) -> list[Item]:
    """Like `wanted`, but for the items that the profile says nothing for or against."""
    return [Item(*row) for row in db.execute(_UNKNOWN, {"since": since, "most": most}).all()]


def topics_with_items(db: Connection) -> Sequence[int]:
    return db.scalars(_TOPICS_WITH_ITEMS).all()


def links(db: Connection, stories: Sequence[int | None]) -> dict[int | None, dict[str, str]]:
    """For each story, its address at each site that covers it."""
    found: dict[int | None, dict[str, str]] = defaultdict(dict)
    for story, site, url in db.execute(_LINKS, {"stories": stories}).all():
        found[story].setdefault(site, url)
    return found


def shown_before(db: Connection, before: float, most: int) -> list[Item]:
    query = _ITEMS.where(items.c.shown_at < before, items.c.verdict != Verdict.UNWANTED)
    return [Item(*row) for row in db.execute(query.order_by(items.c.shown_at.desc()).limit(most))]


def counts(db: Connection) -> dict[int, int]:
    """The number of items from each source."""
    rows = db.execute(select(items.c.source_id, func.count()).group_by(items.c.source_id))
    return dict(rows.all())


def receive(
    db: Connection, source_id: int, entries: Sequence[Mapping[str, Any]], now: float
) -> None:
    """Add the entries whose address is new, and is not one that the user had us forget."""
    blocked = forgotten.of(db, (forgotten.digest(entry["key"]) for entry in entries))
    allowed = (entry for entry in entries if forgotten.digest(entry["key"]) not in blocked)
    if rows := [{**entry, "source_id": source_id, "at": now} for entry in allowed]:
        db.execute(insert(items).on_conflict_do_nothing(), rows)


def expire(db: Connection, source_id: int, listed: Iterable[str], before: float, most: int) -> None:
    """Drop a source's old and surplus items, but none that it lists: those would come back."""
    own = items.c.source_id == source_id
    kept = select(items.c.id).where(own, items.c.at >= before).order_by(items.c.id.desc())
    surplus = items.c.id.not_in(kept.limit(most)) & ~among(items.c.key, listed)
    db.execute(items.delete().where(own, surplus))


def change(db: Connection, ids: Iterable[int], **values: object) -> None:
    db.execute(items.update().where(among(items.c.id, ids)).values(values))


def change_each(db: Connection, changes: Mapping[int, Mapping[str, object]]) -> None:
    rows = [{"item": item_id, **values} for item_id, values in changes.items()]
    if rows:
        db.execute(items.update().where(items.c.id == bindparam("item")), rows)


def make_all_stale(db: Connection) -> None:
    db.execute(items.update().values(stale=True))


def to_judge(db: Connection, *, unsorted: bool) -> list[int]:
    """The new and the stale items, newest first; also, if asked, the wanted ones with no topic."""
    due = items.c.stale.is_(True) | items.c.story.is_(None)
    if unsorted:
        due |= items.c.topic_id.is_(None) & (items.c.verdict == Verdict.WANTED)
    return list(db.scalars(select(items.c.id).where(due).order_by(items.c.published_at.desc())))


def by_id(db: Connection, ids: Iterable[int]) -> list[Item]:
    return [Item(*row) for row in db.execute(_ITEMS.where(among(items.c.id, ids)))]
