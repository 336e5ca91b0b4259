"""Visits in the order of time, and the user's notes on pages."""

from collections.abc import Collection

from sqlalchemy import Connection, select

from profile_store.experiences import experiences, visits
from profile_store.schema import among


def visits_before(
    db: Connection, before: float, topic_ids: Collection[int], limit: int
) -> list[tuple[float, int]]:
    """The time and the page of each visit, newest first. With no topics, those of all pages."""
    query = select(visits.c.at, visits.c.experience_id).join(experiences)
    query = query.where(visits.c.at < before, experiences.c.rating >= 0)
    if topic_ids:
        query = query.where(among(experiences.c.topic_id, topic_ids))
    return [(at, id) for at, id in db.execute(query.order_by(visits.c.at.desc()).limit(limit))]


def set_note(db: Connection, experience_id: int, note: str) -> None:
    db.execute(experiences.update().where(experiences.c.id == experience_id).values(note=note))
