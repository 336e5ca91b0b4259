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
    literal,
    select,
    tuple_,
)
from sqlalchemy.dialects.sqlite import insert

from profile_store import forgotten
from profile_store.experiences import experiences
from profile_store.schema import among, cascading, metadata
from profile_store.sources import Source, sources
from profile_store.topics import topics


class Verdict(StrEnum):
    WAITING = "waiting"
    WANTED = "wanted"
    UNKNOWN = "unknown"
    UNWANTED = "unwanted"  # In no edition, but among its feed's unread items.
    EXCLUDED = "excluded"  # Shown nowhere: on a blocked site, or a search result that misses.


items = Table(
    "items",
    metadata,
    Column("id", Integer, primary_key=True),
    cascading("source_id", "sources.id", nullable=False),  # One of the sources that list it.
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
    Column("on_topic", Boolean, nullable=False, default=True),
    Column("series", String),
    Column("opened_at", Float),
    Column("marked_read", Boolean, nullable=False, default=False),
    Index(None, "source_id", "series"),
    Index(None, "topic_id", "verdict", "merit"),
    Index(None, "verdict", "merit"),
    sqlite_autoincrement=True,
)

# When a listing is deleted, a trigger hands its item to another source, or else deletes the item.
listings = Table(
    "listings",
    metadata,
    cascading("source_id", "sources.id", primary_key=True),
    cascading("item_id", "items.id", primary_key=True, index=True),
    Column("query_id", Integer, index=True),  # The query that found it first.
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
    on_topic: bool  # It is about its topic. Otherwise the topic only says when to show it.
    series: str | None
    source: str
    followed: bool  # Its source is a standing search.


ITEMS: Select[*tuple[Any, ...]] = select(
    *(items.c[field.name] for field in fields(Item)[:-2]),
    sources.c.title,
    sources.c.topic_id.is_not(None),
).join_from(items, sources)

_same_story = items.alias("same_story")
# Asking for more like an item makes an experience of it, but is not reading it.
_is_read = (experiences.c.rating <= 0) | (
    experiences.c.id.is_not(None) & _same_story.c.shown_at.is_(None)
)
_was_opened = _same_story.c.opened_at.is_not(None) & _same_story.c.shown_at.is_(None)
_is_news = items.c.story.is_not(None) & ~(
    select(_same_story.c.id)
    .outerjoin(experiences, (experiences.c.key == _same_story.c.key) & ~experiences.c.seen_only)
    .where(
        _same_story.c.story == items.c.story,
        (_same_story.c.shown_at < bindparam("since"))
        | _is_read
        | _was_opened
        | _same_story.c.marked_read,
    )
    .exists()
)
_sibling = items.alias("sibling")
_in_series = (_sibling.c.source_id == items.c.source_id) & (_sibling.c.series == items.c.series)
_has_sequel = (
    select(_sibling.c.id)
    .where(_in_series, _sibling.c.verdict == Verdict.WANTED)
    # Of items with one date, a feed lists the latest first.
    .where(
        tuple_(_sibling.c.published_at, items.c.id) > tuple_(items.c.published_at, _sibling.c.id)
    )
    .exists()
)
# These are built once, since building a query takes longer than running it.
_CURRENT = ITEMS.where(items.c.published_at >= bindparam("oldest"), _is_news)
_BEST = _CURRENT.order_by(items.c.merit.desc()).limit(bindparam("most"))
_WANTED = _BEST.offset(bindparam("taken")).where(
    items.c.topic_id.is_not_distinct_from(bindparam("topic")),
    items.c.verdict == Verdict.WANTED,
    ~_has_sequel,
)
_UNKNOWN = _BEST.where(items.c.verdict == Verdict.UNKNOWN)
_TOPICS_WITH_ITEMS = select(topics.c.id).where(
    select(items).where(items.c.topic_id == topics.c.id, items.c.verdict == Verdict.WANTED).exists()
)
_LINKS = select(items.c.story, items.c.site, items.c.url).where(
    items.c.story.in_(bindparam("stories", expanding=True))
)
_SERIES_SIZES = (
    select(items.c.id, func.count())
    .join(_sibling, _in_series)
    .where(items.c.id.in_(bindparam("ids", expanding=True)))
    .group_by(items.c.id)
)


def wanted(db: Connection, topic_id: int | None, since: float, oldest: float) -> Iterator[Item]:
    """A topic's items whose story was neither read nor shown before `since`, the best first.

    None was published before `oldest`, and a series gives only its latest.
    Most topics get a place or two, so each query asks for only twice as many as the last.
    """
    taken, most = 0, 2
    while True:
        asked = {"topic": topic_id, "since": since, "oldest": oldest, "taken": taken, "most": most}
        rows = db.execute(_WANTED, asked).all()
        yield from (Item(*row) for row in rows)
        if len(rows) < most:
            return
        taken, most = taken + most, 2 * most


def unknown(db: Connection, since: float, oldest: float, most: int) -> list[Item]:
    """Like `wanted`, but for the items that the profile says nothing for or against."""
    asked = {"since": since, "oldest": oldest, "most": most}
    return [Item(*row) for row in db.execute(_UNKNOWN, asked).all()]


def series_sizes(db: Connection, ids: Sequence[int]) -> dict[int, int]:
    """For those of the items that are in a series, how many items it has."""
    return dict(db.execute(_SERIES_SIZES, {"ids": ids}).all())


def topics_with_items(db: Connection) -> Sequence[int]:
    return db.scalars(_TOPICS_WITH_ITEMS).all()


def links(db: Connection, stories: Sequence[int | None]) -> dict[int | None, dict[str, str]]:
    """For each story, its address at each site that covers it."""
    found: dict[int | None, dict[str, str]] = defaultdict(dict)
    for story, site, url in db.execute(_LINKS, {"stories": stories}).all():
        found[story].setdefault(site, url)
    return found


def shown_before(db: Connection, before: float, most: int) -> list[Item]:
    is_hidden = items.c.verdict.in_([Verdict.UNWANTED, Verdict.EXCLUDED])
    query = ITEMS.where(items.c.shown_at < before, ~is_hidden)
    return [Item(*row) for row in db.execute(query.order_by(items.c.shown_at.desc()).limit(most))]


def counts(db: Connection) -> dict[int, int]:
    """The number of items that each source lists."""
    rows = db.execute(select(listings.c.source_id, func.count()).group_by(listings.c.source_id))
    return dict(rows.all())


def receive(
    db: Connection,
    source: Source,
    entries: Sequence[Mapping[str, Any]],
    now: float,
    query_id: int | None = None,
) -> None:
    """List the entries under a source, except any whose address the user had us forget."""
    blocked = forgotten.of(db, (forgotten.digest(entry["key"]) for entry in entries))
    allowed = (entry for entry in entries if forgotten.digest(entry["key"]) not in blocked)
    if not (rows := [{**entry, "source_id": source.id, "at": now} for entry in allowed]):
        return
    adding = insert(items)
    if source.url:  # A feed takes an item over from a search, which knows no dates.
        taken = {name: adding.excluded[name] for name in ("source_id", "published_at", "stale")}
        searches = select(sources.c.id).where(sources.c.url.is_(None))
        db.execute(
            adding.on_conflict_do_update(
                ["key"], set_=taken, where=items.c.source_id.in_(searches)
            ),
            rows,
        )
    else:
        db.execute(adding.on_conflict_do_nothing(), rows)
    listed = select(literal(source.id), items.c.id, literal(query_id, Integer)).where(
        among(items.c.key, (r["key"] for r in rows))
    )
    db.execute(insert(listings).from_select(list(listings.c), listed).on_conflict_do_nothing())


def expire(db: Connection, source_id: int, listed: Iterable[str], before: float, most: int) -> None:
    """Drop a source's old and surplus items, but none that it lists: those would come back."""
    own = select(items.c.id).join(listings).where(listings.c.source_id == source_id).correlate(None)
    kept = own.where(items.c.at >= before).order_by(items.c.id.desc()).limit(most)
    surplus = own.where(items.c.id.not_in(kept), ~among(items.c.key, listed))
    db.execute(
        listings.delete().where(listings.c.source_id == source_id, listings.c.item_id.in_(surplus))
    )


def share(db: Connection, source_id: int, other_id: int) -> None:
    """List a source's items under another one too."""
    own = select(literal(other_id), listings.c.item_id).where(listings.c.source_id == source_id)
    db.execute(insert(listings).from_select(["source_id", "item_id"], own).on_conflict_do_nothing())


def drop_unseen(db: Connection, query_ids: Iterable[int]) -> None:
    """Drop these queries' results, but for those that the user has seen, which must not recur."""
    unseen = select(items.c.id).where(
        items.c.shown_at.is_(None), items.c.opened_at.is_(None), ~items.c.marked_read
    )
    found = among(listings.c.query_id, query_ids)
    db.execute(listings.delete().where(found, listings.c.item_id.in_(unseen)))


def change(db: Connection, ids: Iterable[int], **values: object) -> None:
    db.execute(items.update().where(among(items.c.id, ids)).values(values))


def change_each(db: Connection, changes: Mapping[int, Mapping[str, object]]) -> None:
    rows = [{"item": item_id, **values} for item_id, values in changes.items()]
    if rows:
        db.execute(items.update().where(items.c.id == bindparam("item")), rows)


def make_stale(db: Connection, source_id: int) -> None:
    listed = select(listings.c.item_id).where(listings.c.source_id == source_id)
    db.execute(items.update().where(items.c.id.in_(listed)).values(stale=True))


def make_all_stale(db: Connection) -> None:
    db.execute(items.update().values(stale=True))


def to_judge(db: Connection, *, unsorted: bool) -> list[int]:
    """The new and the stale items, newest first; also, if asked, the wanted ones with no topic."""
    due = items.c.stale.is_(True) | items.c.story.is_(None)
    if unsorted:
        due |= items.c.topic_id.is_(None) & (items.c.verdict == Verdict.WANTED)
    return list(db.scalars(select(items.c.id).where(due).order_by(items.c.published_at.desc())))


def by_id(db: Connection, ids: Iterable[int]) -> list[Item]:
    return [Item(*row) for row in db.execute(ITEMS.where(among(items.c.id, ids)))]
