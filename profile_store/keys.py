"""Changing the keys that an earlier version gave to addresses. Only those with a query differ."""

from collections.abc import Callable

from sqlalchemy import Connection, select

from profile_store import experiences
from profile_store.clicks import clicks
from profile_store.feedback import followed_links, passed_over
from profile_store.newspaper import items
from profile_store.records import Experience

_pages = experiences.experiences


def pages_with_query(db: Connection) -> list[Experience]:
    return experiences.where(db, _pages.c.key.contains("?"))


def change(db: Connection, id: int, key: str) -> None:
    db.execute(_pages.update().where(_pages.c.id == id).values(key=key))


def change_traces(db: Connection, renewed: Callable[[str], str]) -> None:
    """Where a table has a row under the new key already, the other row gives way to it."""
    for table in (clicks, followed_links, passed_over, items):
        for key in db.scalars(
            select(table.c.key).where(table.c.key.contains("?")).distinct()
        ).all():
            if (new := renewed(key)) != key:
                rows = table.c.key == key
                db.execute(table.update().prefix_with("OR IGNORE").where(rows).values(key=new))
                db.execute(table.delete().where(rows))
