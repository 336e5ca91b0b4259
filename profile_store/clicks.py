"""The rank of each clicked result, with the profile and without it. No query is kept."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from sqlalchemy import Column, Connection, Float, Integer, String, Table, func, select

from profile_store.schema import among, metadata

clicks = Table(
    "clicks",
    metadata,
    Column("key", String, nullable=False),
    Column("site", String, nullable=False, index=True),
    Column("at", Float, nullable=False),
    Column("rank", Integer, nullable=False),
    Column("plain_rank", Integer, nullable=False),
)


@dataclass(frozen=True)
class Click:
    key: str
    site: str
    at: float
    rank: int  # As shown, from 1.
    plain_rank: int  # In the engines' merged order.


@dataclass(frozen=True)
class Summary:
    """The means are 0 while there are no clicks."""

    clicks: int
    mean_rank: float
    mean_plain_rank: float
    raised: int  # Clicks on results that the ranker had moved up.
    lowered: int


def add(db: Connection, click: Click) -> None:
    db.execute(clicks.insert().values(asdict(click)))


def counts(db: Connection, sites: Iterable[str], keys: Iterable[str]) -> dict[str, int]:
    """How often each of these pages was opened. Giving their sites lets SQLite use an index."""
    query = select(clicks.c.key, func.count()).group_by(clicks.c.key)
    return dict(
        db.execute(query.where(among(clicks.c.site, sites), among(clicks.c.key, keys))).all()
    )


def summary(db: Connection) -> Summary:
    rank, plain_rank = clicks.c.rank, clicks.c.plain_rank
    query = select(
        func.count(),
        func.coalesce(func.avg(rank), 0),
        func.coalesce(func.avg(plain_rank), 0),
        func.count().filter(rank < plain_rank),
        func.count().filter(rank > plain_rank),
    )
    return Summary(*db.execute(query).one())
