"""The terms and vector of each of the newspaper's items, by which its story is recognised."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sqlalchemy import JSON, Column, Connection, LargeBinary, String, Table, func, select

from profile_store.newspaper import items
from profile_store.records import Terms
from profile_store.schema import among, cascading, metadata, upsert

descriptions = Table(
    "item_descriptions",
    metadata,
    cascading("item_id", "items.id", primary_key=True),
    Column("model", String, nullable=False),
    Column("terms", JSON, nullable=False),
    Column("vector", LargeBinary, nullable=False),
)


@dataclass(frozen=True, slots=True)
class StoryItem:
    """An item, with what is needed to tell whether another covers the same story."""

    id: int
    story: int
    site: str
    title: str
    vector: bytes


_STORY_ITEMS = select(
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
    query = _STORY_ITEMS.where(descriptions.c.model == model, items.c.story.is_not(None))
    return [StoryItem(*row) for row in db.execute(query.order_by(items.c.id.desc()).limit(most))]


def without_story(db: Connection, model: str) -> list[StoryItem]:
    """The described items that belong to no story yet, each with its own id as its story."""
    query = _STORY_ITEMS.where(descriptions.c.model == model, items.c.story.is_(None))
    return [StoryItem(*row) for row in db.execute(query.order_by(items.c.id))]


def save_descriptions(db: Connection, model: str, made: Mapping[int, tuple[Terms, bytes]]) -> None:
    """Save terms and vectors, skipping items that were removed while they were described."""
    ids = db.scalars(select(items.c.id).where(among(items.c.id, made)))
    upsert(db, descriptions, [(id, model, json.dumps(made[id][0]), made[id][1]) for id in ids])
