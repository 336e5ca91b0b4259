"""Where the newspaper's items come from: feeds, standing searches, and feeds that are on offer."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    Float,
    Integer,
    String,
    Table,
    bindparam,
    func,
    select,
)
from sqlalchemy.dialects.sqlite import insert

from profile_store.experiences import experiences, is_interest
from profile_store.schema import among, cascading, metadata

sources = Table(
    "sources",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("title", String, nullable=False),
    Column("url", String, unique=True),
    cascading("topic_id", "topics.id", unique=True),
    Column("trusted", Boolean, nullable=False, default=False),
    Column("etag", String, nullable=False, default=""),
    Column("modified", String, nullable=False, default=""),
    Column("polled_at", Float),
    Column("due_at", Float, nullable=False, default=0),
    Column("failures", Integer, nullable=False, default=0),
    Column("problem", String, nullable=False, default=""),
    Column("from_label", Boolean, nullable=False, default=False),
    Column("gone", Boolean, nullable=False, default=False),
    Column("evolves", Boolean, nullable=False, default=False),
    Column("card", JSON(none_as_null=True)),
    sqlite_autoincrement=True,  # A poll under way must not write into a newer source.
)

offers = Table(
    "feed_offers",
    metadata,
    cascading("experience_id", "experiences.id", nullable=False),
    Column("site", String, primary_key=True),
    Column("url", String, nullable=False),
    Column("pages", Integer, nullable=False),
    Column("answered", Boolean, nullable=False, default=False),
)


@dataclass(frozen=True)
class Source:
    """A feed, which has a `url`; or a search for a topic, whose `title` is its first query."""

    id: int
    title: str
    url: str | None
    topic_id: int | None
    trusted: bool  # The user typed the address, so it may be a private one.
    etag: str
    modified: str
    polled_at: float | None
    due_at: float
    failures: int  # Consecutive failed polls.
    problem: str
    from_label: bool  # The query was the topic's label, and so is made of the words of its pages.
    gone: bool  # Its server answered 410, so it is no longer polled.
    evolves: bool  # The agent may breed further queries for this search.
    card: dict[str, Any] | None  # If the feed is someone's card: its topics, and a digest of it.


@dataclass(frozen=True)
class Offer:
    site: str
    url: str
    pages: int  # How many the user has read there.


# These are built once, since building a query takes longer than running it.
_COUNT = select(func.count()).select_from(sources)
_FAILING = _COUNT.where(sources.c.failures > 0)
_OPEN_OFFERS = (
    select(offers.c.site, offers.c.url, offers.c.pages)
    .where(offers.c.pages >= bindparam("least"), ~offers.c.answered)
    .where(~select(sources).where(sources.c.url == offers.c.url).exists())
    .order_by(offers.c.pages.desc())
)


def load(db: Connection) -> list[Source]:
    query = select(sources).order_by(func.lower(sources.c.title))
    return [Source(*row) for row in db.execute(query)]


def get(db: Connection, source_id: int) -> Source | None:
    row = db.execute(select(sources).where(among(sources.c.id, [source_id]))).first()
    return Source(*row) if row else None


def following(db: Connection, topic_id: int) -> Source | None:
    row = db.execute(select(sources).where(among(sources.c.topic_id, [topic_id]))).first()
    return Source(*row) if row else None


def count(db: Connection) -> int:
    return db.scalar(_COUNT) or 0


def failing(db: Connection) -> int:
    return db.scalar(_FAILING) or 0


def due(db: Connection, now: float) -> list[Source]:
    """The sources that are due, or whose last poll is in the future because the clock changed."""
    is_due = (sources.c.due_at <= now) | (sources.c.polled_at > now)
    query = select(sources).where(is_due, ~sources.c.gone).order_by(sources.c.due_at)
    return [Source(*row) for row in db.execute(query)]


def add(db: Connection, **values: object) -> Source:
    added = db.execute(sources.insert().values(values).returning(sources))
    return Source(**added.mappings().one())


def update(db: Connection, source_id: int, **values: object) -> None:
    db.execute(sources.update().where(sources.c.id == source_id).values(values))


def make_all_due(db: Connection) -> None:
    db.execute(sources.update().values(due_at=0))


def remove(db: Connection, ids: Iterable[int]) -> None:
    db.execute(sources.delete().where(among(sources.c.id, ids)))


def offer(db: Connection, experience_id: int, site: str, url: str) -> None:
    """Note a site's feed and count its pages. The first feed is kept until its page is erased."""
    read_there = (experiences.c.site == site) & is_interest
    pages = db.scalar(select(func.count()).where(read_there))
    row = insert(offers).values(experience_id=experience_id, site=site, url=url, pages=pages)
    db.execute(row.on_conflict_do_update(index_elements=["site"], set_={"pages": pages}))


def open_offers(db: Connection, least_pages: int) -> list[Offer]:
    """The offers that await an answer, from the most read site down."""
    return [Offer(*row) for row in db.execute(_OPEN_OFFERS, {"least": least_pages})]


def offered(db: Connection, site: str) -> str | None:
    url: str | None = db.scalar(select(offers.c.url).where(offers.c.site == site))
    return url


def answer_offer(db: Connection, site: str) -> None:
    db.execute(offers.update().where(offers.c.site == site).values(answered=True))
