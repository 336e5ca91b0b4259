"""The queries of followed topics, and what became of their results."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Float,
    Integer,
    String,
    Table,
    UniqueConstraint,
    func,
    select,
)
from sqlalchemy.dialects.sqlite import insert

from profile_store import history
from profile_store.experiences import experiences, is_interest
from profile_store.newspaper import Verdict, items, listings
from profile_store.schema import among, cascading, metadata

# A word that fewer pages or sites use may be personal, so the agent never puts it in a query.
MIN_PAGES, MIN_SITES = 3, 2


class State(StrEnum):
    FIXED = "fixed"  # The user wants it asked, whatever it finds.
    EVOLVING = "evolving"
    RETIRED = "retired"  # Kept so that it is not tried again.
    VETOED = "vetoed"


queries = Table(
    "queries",
    metadata,
    Column("id", Integer, primary_key=True),
    cascading("source_id", "sources.id", nullable=False),
    Column("text", String, nullable=False),
    Column("state", String, nullable=False),
    Column("typed", Boolean, nullable=False),
    Column("asked_at", Float),
    UniqueConstraint("source_id", "text"),
    sqlite_autoincrement=True,  # A search under way must not credit a newer query.
)


@dataclass(frozen=True)
class Query:
    id: int
    source_id: int
    text: str
    state: State
    typed: bool  # Otherwise it is made of the words of pages.
    asked_at: float | None

    @property
    def is_live(self) -> bool:
        return self.state in (State.FIXED, State.EVOLVING)


@dataclass(frozen=True)
class Result:
    """An item, for the query that found it first."""

    query_id: int
    found_at: float
    url: str
    site: str
    text: str
    wanted: bool
    opened: bool
    rating: int


def of(db: Connection, source_id: int) -> list[Query]:
    """A source's queries, the oldest first."""
    rows = db.execute(select(queries).where(queries.c.source_id == source_id).order_by("id"))
    return [Query(**{**row, "state": State(row["state"])}) for row in rows.mappings()]


def put(db: Connection, source_id: int, text: str, state: State, *, typed: bool) -> None:
    """Add a query, or change its state."""
    row = insert(queries).values(source_id=source_id, text=text, state=state, typed=typed)
    db.execute(row.on_conflict_do_update(["source_id", "text"], set_={"state": state}))


def change(db: Connection, ids: Iterable[int], **values: object) -> None:
    db.execute(queries.update().where(among(queries.c.id, ids)).values(values))


def remove(db: Connection, ids: Collection[int]) -> None:
    """Delete queries with their results."""
    db.execute(listings.delete().where(among(listings.c.query_id, ids)))
    db.execute(queries.delete().where(among(queries.c.id, ids)))


def results(db: Connection, source_id: int) -> list[Result]:
    page = experiences.c
    query = (
        select(
            listings.c.query_id,
            items.c.at,
            items.c.url,
            items.c.site,
            items.c.title + " " + items.c.summary,
            items.c.verdict == Verdict.WANTED,
            items.c.opened_at.is_not(None) | (page.id.is_not(None) & (page.read_at >= items.c.at)),
            func.iif(page.read_at >= items.c.at, page.rating, 0),
        )
        .join_from(listings, items)
        .outerjoin(experiences, (page.key == items.c.key) & ~page.seen_only)
        .where(listings.c.source_id == source_id, listings.c.query_id.is_not(None))
    )
    return [Result(*row) for row in db.execute(query)]


def has_common_words(db: Connection, text: str, found: Sequence[Result]) -> bool:
    """Whether each word of a query is in enough pages, and on enough sites, `found` included."""
    for word in filter(lambda word: any(map(str.isalnum, word)), text.lower().split()):
        holding = among(experiences.c.id, history.holding(db, history.any_of([word])))
        sites = db.scalars(select(experiences.c.site).where(holding, is_interest)).all()
        public = (result.site for result in found if word in result.text.lower())
        if len(sites) < MIN_PAGES or len({*sites, *public}) < MIN_SITES:
            return False
    return True
