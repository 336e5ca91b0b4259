"""The terms and vector of each of the newspaper's items, by which its story is recognised."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sqlalchemy import (
    JSON,
    Column,
    Connection,
    ForeignKey,
    LargeBinary,
    String,
    Table,
    func,
    select,
)

from profile_store.newspaper import items
from profile_store.records import Terms
from profile_store.schema import among, metadata

descriptions = Table(
    "item_descriptions",
    metadata,
    Column("item_id", ForeignKey("items.id", ondelete="CASCADE"), primary_key=True),
    Column("model", String, nullable=False),
    Column("terms", JSON, nullable=False),
    Column("vector", LargeBinary, nullable=False),
)


@dataclass(frozen=True, slots=True)
class StoryItem:
    """What is needed to recognise an item's story in another."""

    id: int
    story: int
    site: str
    title: str
    vector: bytes


_TELLINGS = select(
    items.c.id,
    func.coalesce(items.c.story, items.c.id),
    items.c.site,
    items.c.title,
    descriptions.c.vector,
).join(descriptions)


def described(db: Connection, ids: Iterable[int], model: str) -> dict[int, tuple[Terms, bytes]]:
    """The terms and vector of each item that was described with this model."""
    query = select(descriptions).where(among(descriptions.c.item_id, ids))
    rows = db.execute(query.where(descriptions.c.model == model))
    return {row.item_id: (row.terms, row.vector) for row in rows}


def with_story(db: Connection, model: str, most: int) -> list[StoryItem]:
    """The latest items that belong to a story and were described with this model."""
    query = _TELLINGS.where(descriptions.c.model == model, items.c.story.is_not(None))
    return [StoryItem(*row) for row in db.execute(query.order_by(items.c.id.desc()).limit(most))]


def without_story(db: Connection, model: str) -> list[StoryItem]:
    """The described items that belong to no story yet, each as if it began one."""
    query = _TELLINGS.where(descriptions.c.model == model, items.c.story.is_(None))
    return [StoryItem(*row) for row in db.execute(query.order_by(items.c.id))]


def save_descriptions(db: Connection, model: str, made: Mapping[int, tuple[Terms, bytes]]) -> None:
    """Items that were removed while they were being described are passed over."""
    rows = [
        {"item_id": item_id, "model": model, "terms": made[item_id][0], "vector": made[item_id][1]}
        for item_id in db.scalars(select(items.c.id).where(among(items.c.id, made)))
    ]
    if rows:
        db.execute(descriptions.insert().prefix_with("OR REPLACE"), rows)
