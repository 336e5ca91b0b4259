"""The topics of the hierarchy. An experience names its own topic, in `experiences.topic_id`."""

from collections.abc import Collection
from dataclasses import asdict, dataclass

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    ForeignKey,
    Integer,
    Table,
    Text,
    delete,
    select,
    text,
)
from sqlalchemy.dialects.sqlite import insert

from profile_store.schema import metadata

topics = Table(
    "topics",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("parent_id", ForeignKey("topics.id", deferrable=True, initially="DEFERRED")),
    Column("label", Text, nullable=False),
    Column("pinned", Boolean, nullable=False, default=False),
    Column("muted", Boolean, nullable=False, default=False),
    Column("named_by_user", Boolean, nullable=False, default=False),
    Column("placed_by_user", Boolean, nullable=False, default=False),
    Column("shaped_by_user", Boolean, nullable=False, default=False),
    # Cards, links and other tables name topics by id, so an id is never given out twice.
    sqlite_autoincrement=True,
)


@dataclass(frozen=True)
class Topic:
    """A node of the hierarchy. Everything after `label` is the user's decision."""

    id: int
    parent_id: int | None = None
    label: str = ""
    pinned: bool = False
    muted: bool = False
    named_by_user: bool = False
    placed_by_user: bool = False
    shaped_by_user: bool = False


def load(db: Connection) -> list[Topic]:
    return [Topic(**row) for row in db.execute(select(topics).order_by(topics.c.id)).mappings()]


def last_id(db: Connection) -> int:
    """The highest id that any topic has had, deleted ones included."""
    return db.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = 'topics'")) or 0


def put(db: Connection, changed: Collection[Topic]) -> None:
    if changed:
        new = insert(topics)
        upsert = new.on_conflict_do_update(index_elements=["id"], set_=dict(new.excluded))
        db.execute(upsert, [asdict(topic) for topic in changed])


def remove(db: Connection, ids: Collection[int]) -> None:
    db.execute(delete(topics).where(topics.c.id.in_(ids)))


def assign(db: Connection, topic_ids: dict[int, int | None]) -> None:
    """Set the topic of each experience."""
    if topic_ids:
        db.execute(
            text("UPDATE experiences SET topic_id = :topic_id WHERE id = :id"),
            [{"id": case_id, "topic_id": topic_id} for case_id, topic_id in topic_ids.items()],
        )
