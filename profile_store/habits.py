"""When each topic was read, and the hours in which the user does not want it suggested."""

from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Boolean, Column, Connection, Integer, Table, cast, func, select

from profile_store.experiences import experiences, is_interest, visits
from profile_store.schema import cascading, metadata, upsert
from profile_store.sources import sources

quiet_hours = Table(
    "quiet_hours",
    metadata,
    cascading("topic_id", "topics.id", primary_key=True),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("workdays_only", Boolean, nullable=False),
)

_is_reading = experiences.c.topic_id.is_not(None) & (experiences.c.rating >= 0)
_ANY_PAGE = select(experiences.c.id).where(is_interest).limit(1)
_was_read = ~visits.c.seen_only
# SQLite makes each of these counts from an index, without reading the table.
_VISITS = select(
    select(func.count()).select_from(visits).scalar_subquery()
    - select(func.count()).where(visits.c.seen_only).scalar_subquery()
)


@dataclass(frozen=True)
class QuietHours:
    """From the local hour `start` until `end`, perhaps of the next day. Equal means all day."""

    topic_id: int
    start: int
    end: int
    workdays_only: bool = False


def readings(db: Connection, until: float) -> list[NDArray[np.int64]]:
    """Three columns: the time, the local time and the topic of every visit up to `until`.

    SQLite builds the columns, which is several times as fast as rows and leaves other threads free.
    """
    at = cast(visits.c.at, Integer).label("at")
    rows = select(at, (at + visits.c.utc_offset).label("local"), experiences.c.topic_id)
    rows = rows.where(at <= until, _was_read)
    # Ordering by page lets SQLite scan each table once; ordering by time needs random reads.
    rows = rows.join_from(visits, experiences).where(_is_reading).order_by(visits.c.experience_id)
    query = select(*map(func.group_concat, rows.subquery().c))
    return [np.fromstring(column or "", np.int64, sep=",") for column in db.execute(query).one()]


def latest_utc_offset(db: Connection, until: float) -> int | None:
    latest = select(visits.c.utc_offset).where(visits.c.at <= until).order_by(visits.c.at.desc())
    return db.execute(latest.limit(1)).scalar_one_or_none()


def has_read(db: Connection) -> bool:
    return db.scalar(_ANY_PAGE) is not None


def visit_count(db: Connection) -> int:
    return db.scalar(_VISITS) or 0


def latest_visit(db: Connection, until: float) -> float:
    return db.scalar(select(func.max(visits.c.at)).where(visits.c.at <= until, _was_read)) or 0


def topics_read(db: Connection, since: float, until: float) -> set[int]:
    recent = select(visits.c.experience_id).where(visits.c.at.between(since, until), _was_read)
    query = select(experiences.c.topic_id).where(experiences.c.id.in_(recent), _is_reading)
    return set(db.scalars(query))


def all_quiet_hours(db: Connection) -> dict[int, QuietHours]:
    return {row.topic_id: QuietHours(*row) for row in db.execute(select(quiet_hours))}


def set_quiet_hours(db: Connection, hours: QuietHours) -> None:
    upsert(db, quiet_hours, [astuple(hours)])


def reassign(db: Connection, topic_id: int, new_topic_id: int) -> None:
    """Give a topic's quiet hours and standing search to another, unless that has its own."""
    for table in (quiet_hours, sources):
        moving = table.update().where(table.c.topic_id == topic_id).values(topic_id=new_topic_id)
        db.execute(moving.prefix_with("OR IGNORE"))


def clear_quiet_hours(db: Connection, topic_id: int) -> None:
    db.execute(quiet_hours.delete().where(quiet_hours.c.topic_id == topic_id))
