"""The newspaper's items as a feed reader lists them: by source, and read or unread."""

from sqlalchemy import ColumnElement, Connection, func, select, true

from profile_store.experiences import experiences
from profile_store.newspaper import ITEMS, Item, Verdict, items, listings

_is_learned = (
    select(experiences.c.id)
    .where(experiences.c.key == items.c.key, ~experiences.c.seen_only)
    .exists()
)
_is_read = items.c.marked_read | items.c.opened_at.is_not(None) | _is_learned
_is_listed = items.c.verdict.not_in([Verdict.WAITING, Verdict.EXCLUDED])


def page(
    db: Connection,
    source_id: int | None,
    *,
    by_relevance: bool,
    with_read: bool,
    skip: int,
    most: int,
) -> list[tuple[Item, bool]]:
    """Items, each with whether it was read: the most relevant first, or else the latest."""
    query = ITEMS.add_columns(_is_read).where(
        _is_listed, _of(source_id), true() if with_read else ~_is_read
    )
    first = items.c.relevance if by_relevance else items.c.published_at
    query = query.order_by(first.desc(), items.c.published_at.desc(), items.c.id)
    return [(Item(*row[:-1]), bool(row[-1])) for row in db.execute(query.offset(skip).limit(most))]


def count(db: Connection, source_id: int | None = None) -> int:
    return (
        db.scalar(select(func.count(items.c.id)).where(_is_listed, _of(source_id), ~_is_read)) or 0
    )


def counts(db: Connection) -> dict[int, int]:
    """The number of unread items that each source lists."""
    query = select(listings.c.source_id, func.count()).join(items).where(_is_listed, ~_is_read)
    return dict(db.execute(query.group_by(listings.c.source_id)).all())


def latest_id(db: Connection) -> int:
    return db.scalar(select(func.max(items.c.id)).where(_is_listed)) or 0


def mark_all(db: Connection, source_id: int | None, up_to: int) -> int:
    """Mark as read the items that had arrived with the item `up_to`, and count them."""
    unread = _is_listed & _of(source_id) & ~_is_read & (items.c.id <= up_to)
    return db.execute(items.update().where(unread).values(marked_read=True)).rowcount


def _of(source_id: int | None) -> ColumnElement[bool]:
    listed = select(listings.c.item_id).where(listings.c.source_id == source_id)
    return true() if source_id is None else items.c.id.in_(listed)
