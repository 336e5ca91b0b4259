"""The engines that we are backing off from, stored so that a new process backs off too."""

from dataclasses import astuple, dataclass

from sqlalchemy import Column, Connection, Float, String, Table, select

from profile_store.schema import metadata, upsert

engine_backoffs = Table(
    "engine_backoffs",
    metadata,
    Column("route", String, primary_key=True),
    Column("until", Float, nullable=False),
    Column("status", String, nullable=False),
    Column("detail", String, nullable=False),
)


@dataclass(frozen=True)
class Backoff:
    route: str  # The engine, and a digest of the settings by which it was reached.
    until: float
    status: str
    detail: str


def load(db: Connection) -> dict[str, Backoff]:
    return {row.route: Backoff(*row) for row in db.execute(select(engine_backoffs))}


def save(db: Connection, backoff: Backoff, now: float) -> None:
    """Record a back-off, then drop the expired ones, which may include it."""
    upsert(db, engine_backoffs, [astuple(backoff)])
    db.execute(engine_backoffs.delete().where(engine_backoffs.c.until <= now))
