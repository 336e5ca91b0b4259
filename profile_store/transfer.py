"""Reading whole tables out for an export, and adding an export's plain rows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, select

from profile_store.clicks import clicks
from profile_store.experiences import experience_from, experiences
from profile_store.feedback import followed_links
from profile_store.forgotten import forgotten
from profile_store.records import Experience
from profile_store.site_rules import site_rules
from profile_store.sources import sources

BATCH = 500

# By the `type` of their lines in an export: the table, and the columns that tell its rows apart.
PLAIN = {
    "site_rule": (site_rules, ("site",)),
    "feed": (sources, ("url",)),
    "click": (clicks, ("key", "at")),
    "followed_link": (followed_links, ("key", "from_site")),
    "forgotten": (forgotten, ("digest", "since")),
}


def all_experiences(db: Connection) -> Iterator[list[Experience]]:
    for rows in db.execute(select(experiences).order_by(experiences.c.id)).partitions(BATCH):
        yield [experience_from(row) for row in rows]


def plain_rows(db: Connection) -> Iterator[dict[str, Any]]:
    for kind, (table, identity) in PLAIN.items():
        query = select(table).where(table.c[identity[0]].is_not(None)).order_by(*identity)
        yield from ({"type": kind, **row} for row in db.execute(query).mappings())


def add_missing(db: Connection, kind: str, rows: Sequence[Mapping[str, Any]]) -> None:
    table, identity = PLAIN[kind]
    held = set(map(tuple, db.execute(select(*table.c[identity]))))
    offered = {tuple(row[name] for name in identity): row for row in rows}
    if new := [row for name, row in offered.items() if name not in held]:
        db.execute(table.insert(), new)
