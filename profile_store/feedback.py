"""What became of suggestions: the outcomes of cases, and the links followed or passed over."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import astuple, dataclass

from sqlalchemy import Column, Connection, Float, Integer, String, Table, literal, select
from sqlalchemy.dialects.sqlite import insert

from profile_store.experiences import experiences
from profile_store.schema import among, cascading, metadata, upsert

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
    Column("from_site", String, primary_key=True),
)

# Each row is a success that a site reported, kept so that forgetting the site can undo it.
link_successes = Table(
    "link_successes",
    metadata,
    cascading("experience_id", "experiences.id", nullable=False, index=True),
    Column("from_site", String, nullable=False),
    Column("at", Float, nullable=False),
)

LINKS_USED = 100


@dataclass(frozen=True)
class FollowedLink:
    key: str
    site: str
    at: float
    title: str
    from_site: str  # The site that reported it, or "" if that is not known.


@dataclass(frozen=True)
class LinkSuccess:
    from_site: str
    at: float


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


def add_link(db: Connection, link: FollowedLink, keep: int, before: float) -> None:
    """Record a link, and drop old ones. Each site keeps up to `keep`, so none evicts another's."""
    upsert(db, followed_links, [astuple(link)])
    links = followed_links.c
    own = links.from_site == link.from_site
    latest = select(links.key).where(own).order_by(links.at.desc()).limit(keep)
    surplus = own & links.key.not_in(latest)
    db.execute(followed_links.delete().where(surplus | (links.at < before)))


def links(db: Connection) -> list[FollowedLink]:
    query = select(followed_links).order_by(followed_links.c.at.desc()).limit(LINKS_USED)
    return [FollowedLink(*row) for row in db.execute(query)]


def add_link_success(db: Connection, ids: Collection[int], success: LinkSuccess) -> None:
    """Credit the experiences that still exist, and record which site reported the success."""
    credit(db, ids, successes=1, failures=0)
    rows = select(experiences.c.id, *map(literal, astuple(success)))
    rows = rows.where(among(experiences.c.id, ids))
    db.execute(link_successes.insert().from_select(link_successes.c.keys(), rows))


def link_successes_of(db: Connection, ids: Iterable[int]) -> defaultdict[int, list[LinkSuccess]]:
    found = defaultdict(list)
    query = select(link_successes).where(among(link_successes.c.experience_id, ids))
    for id, from_site, at in db.execute(query.order_by("at", "from_site")):
        found[id].append(LinkSuccess(from_site, at))
    return found
