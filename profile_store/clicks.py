"""Where each clicked result stood, with the profile and without it. No query is kept."""

from dataclasses import asdict, dataclass

from sqlalchemy import Column, Connection, Float, Integer, String, Table, func, select

from profile_store.schema import metadata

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
    """Of the clicks on personalised searches. The means are 0 while there are none."""

    clicks: int
    mean_rank: float
    mean_plain_rank: float
    raised: int  # Clicks on results that the profile had moved up.
    lowered: int


def add(db: Connection, click: Click) -> None:
    db.execute(clicks.insert().values(asdict(click)))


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
