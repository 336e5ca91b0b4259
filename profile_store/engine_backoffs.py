"""Engines that are being left alone. Kept on disk, so that a new command does not ask again."""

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


def save(db: Connection, rest: Backoff, now: float) -> None:
    """Record a rest, and drop those that are over, as this one may be."""
    upsert(db, engine_backoffs, [astuple(rest)])
    db.execute(engine_backoffs.delete().where(engine_backoffs.c.until <= now))
