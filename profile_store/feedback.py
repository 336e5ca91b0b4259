"""What became of suggestions: the outcomes of cases, and the links followed or passed over."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from sqlalchemy import Column, Connection, Float, Integer, String, Table, select
from sqlalchemy.dialects.sqlite import insert

from profile_store.experiences import experiences
from profile_store.schema import among, metadata, put

passed_over = Table(
    "passed_over",
    metadata,
    Column("key", String, primary_key=True),
    Column("site", String, nullable=False),
    Column("at", Float, nullable=False, index=True),
    Column("times", Integer, nullable=False),
)

followed_links = Table(
    "followed_links",
    metadata,
    Column("key", String, primary_key=True),
    Column("site", String, nullable=False),
    Column("at", Float, nullable=False, index=True),
    Column("title", String, nullable=False),
)


@dataclass(frozen=True)
class FollowedLink:
    key: str
    site: str
    at: float
    title: str


def credit(db: Connection, ids: Iterable[int], successes: float, failures: float) -> None:
    db.execute(
        experiences.update()
        .where(among(experiences.c.id, ids))
        .values(
            successes=experiences.c.successes + successes,
            failures=experiences.c.failures + failures,
        )
    )


def count_pass(db: Connection, key: str, site: str, at: float, not_since: float) -> int:
    """How often a suggestion has now been passed over; 0 if it was counted after `not_since`."""
    first = insert(passed_over).values(key=key, site=site, at=at, times=1)
    again = first.on_conflict_do_update(
        index_elements=["key"],
        set_={"at": at, "times": passed_over.c.times + 1},
        where=passed_over.c.at <= not_since,
    )
    return db.scalar(again.returning(passed_over.c.times)) or 0


def drop_passes(db: Connection, before: float) -> None:
    db.execute(passed_over.delete().where(passed_over.c.at < before))


def add_link(db: Connection, link: FollowedLink, keep: int) -> None:
    """Records a followed link, and drops all but the latest `keep`."""
    put(db, followed_links, [astuple(link)])
    db.execute(passed_over.delete().where(passed_over.c.key == link.key))
    latest = select(followed_links.c.key).order_by(followed_links.c.at.desc()).limit(keep)
    db.execute(followed_links.delete().where(followed_links.c.key.not_in(latest)))


def links(db: Connection) -> list[FollowedLink]:
    return [FollowedLink(*row) for row in db.execute(select(followed_links))]
