"""Which of the newspaper's items the people whom the user follows recommend."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, select

from profile_store.experiences import experiences
from profile_store.newspaper import items, listings
from profile_store.sources import sources

_PEOPLE = (
    select(listings.c.item_id, sources.c.id, sources.c.title)
    .join_from(listings, sources)
    .where(listings.c.item_id.in_(bindparam("ids", expanding=True)), sources.c.card.is_not(None))
)


def people(db: Connection, item_ids: Sequence[int]) -> dict[int, dict[int, str]]:
    """For each item, the names of those who recommend it, by the ids of their sources."""
    found: dict[int, dict[int, str]] = defaultdict(dict)
    for item_id, source_id, name in db.execute(_PEOPLE, {"ids": item_ids}):
        found[item_id][source_id] = name
    return found


def of_person(db: Connection, source_id: int) -> tuple[list[Any], int, list[int]]:
    """A card's topics, how many pages it recommends, and the user's experiences of those."""
    card = db.scalar(select(sources.c.card).where(sources.c.id == source_id))
    pages = db.scalars(
        select(experiences.c.id)
        .select_from(listings.join(items))
        .outerjoin(experiences, experiences.c.key == items.c.key)
        .where(listings.c.source_id == source_id)
    ).all()
    return card["topics"] if card else [], len(pages), [page for page in pages if page]
