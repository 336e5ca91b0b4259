"""The list of all unread items, which does the work of a feed reader."""

from collections.abc import Sequence
from typing import Any

from agent.base.errors import BadUsage
from agent.core.rendering import counted
from agent.features.newspaper.editions import required_item
from agent.features.newspaper.sources import name_of, required
from profile_store import newspaper, sources, unread
from profile_store.database import Store
from profile_store.newspaper import Item

ORDERS = ("relevance", "date")
PAGE_SIZE = 50
MAX_NUMBER = 10**9


def listed(
    store: Store,
    source_id: int | None = None,
    by: str = "relevance",
    with_read: bool = False,
    skip: int = 0,
    limit: int = PAGE_SIZE,
) -> dict[str, Any]:
    """The unread items of one source or of all, and how many each source has."""
    if by not in ORDERS:
        raise BadUsage(f"Items are ordered by {' or '.join(ORDERS)}.")
    skip, limit = min(skip, MAX_NUMBER), min(limit, MAX_NUMBER)
    with store.reading() as db:
        chosen = None if source_id is None else required(db, source_id)
        found = unread.page(
            db,
            source_id,
            by_relevance=by == "relevance",
            with_read=with_read,
            skip=skip,
            most=limit + 1,
        )
        counts = unread.counts(db)
        return {
            "source": chosen and name_of(chosen),
            "unread": unread.count(db, source_id),
            "items": [_item_json(item) | {"read": is_read} for item, is_read in found[:limit]],
            "has_more": len(found) > limit,
            "latest_id": unread.latest_id(db),
            "sources": [
                {"id": each.id, "title": name_of(each), "unread": counts.get(each.id, 0)}
                for each in sources.load(db)
                if each.id in counts or each.id == source_id
            ],
        }


def mark(store: Store, item_ids: Sequence[int], is_read: bool = True) -> str:
    for item_id in item_ids:
        required_item(store, item_id)
    with store.writing() as db:
        newspaper.change(db, item_ids, marked_read=is_read)
        if not is_read:
            newspaper.change(db, item_ids, opened_at=None)
    return f"Marked {counted(len(item_ids), 'item')} as {'read' if is_read else 'unread'}."


def mark_all(store: Store, source_id: int | None = None, up_to: int | None = None) -> str:
    """Mark a source's items, or all, as read. `up_to` spares those that came after that item."""
    with store.writing() as db:
        if source_id is not None:
            required(db, source_id)
        latest = unread.latest_id(db)
        marked = unread.mark_all(db, source_id, latest if up_to is None else min(up_to, latest))
    return f"Marked {counted(marked, 'item')} as read."


def _item_json(item: Item) -> dict[str, Any]:
    return {
        "id": item.id,
        "url": item.url,
        "title": item.title,
        "summary": item.summary,
        "source": item.site if item.followed else item.source or item.site,
        "source_id": item.source_id,
        "followed": item.followed,
        "published_at": item.published_at,
        "relevance": round(item.relevance, 3),
    }
