"""Other addresses under which a page was found with the same text."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, select

from profile_store.experiences import aliases
from profile_store.schema import among, upsert

# "@" follows "?", so the range holds the path with any query.
_CANDIDATES = """
SELECT experiences.id, experiences."key" FROM json_each(:paths) AS asked CROSS JOIN experiences
WHERE (experiences."key" = asked.value
        OR experiences."key" > asked.value || '?' AND experiences."key" < asked.value || '@')
    AND title IN (SELECT value FROM json_each(:titles))
"""


@dataclass(frozen=True)
class Alias:
    key: str
    site: str
    at: float


def candidates(db: Connection, paths: Collection[str], titles: Collection[str]) -> dict[int, str]:
    """The ids and keys of the pages at these paths, with any query, that have one of the titles."""
    if not paths:
        return {}
    asked = {"paths": json.dumps(list(paths)), "titles": json.dumps(list(titles))}
    return dict(db.exec_driver_sql(_CANDIDATES, asked).all())


def add(db: Connection, pages: Mapping[Alias, int]) -> None:
    upsert(db, aliases, [(each.key, each.site, each.at, id) for each, id in pages.items()])


def drop_replaced(db: Connection, keys: Iterable[str]) -> None:
    """These keys have pages of their own now."""
    db.execute(aliases.delete().where(among(aliases.c.key, keys)))


def of(db: Connection, ids: Iterable[int]) -> defaultdict[int, list[Alias]]:
    found = defaultdict(list)
    query = select(aliases).where(among(aliases.c.experience_id, ids)).order_by(aliases.c.key)
    for key, site, at, id in db.execute(query):
        found[id].append(Alias(key, site, at))
    return found
