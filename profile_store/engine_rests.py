"""Engines that are being left alone. Kept on disk, so that a new command does not ask again."""

from dataclasses import astuple, dataclass

from sqlalchemy import Column, Connection, Float, String, Table, select

from profile_store.schema import metadata, put

engine_rests = Table(
    "engine_rests",
    metadata,
    Column("route", String, primary_key=True),
    Column("until", Float, nullable=False),
    Column("status", String, nullable=False),
    Column("detail", String, nullable=False),
)


@dataclass(frozen=True)
class Rest:
    route: str  # The engine, and a digest of the settings by which it was reached.
    until: float
    status: str
    detail: str


def load(db: Connection) -> dict[str, Rest]:
    return {row.route: Rest(*row) for row in db.execute(select(engine_rests))}


def save(db: Connection, rest: Rest, now: float) -> None:
    """Record a rest, and drop those that are over, as this one may be."""
    put(db, engine_rests, [astuple(rest)])
    db.execute(engine_rests.delete().where(engine_rests.c.until <= now))
