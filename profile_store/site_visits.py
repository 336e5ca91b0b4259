"""How often the user returns to a site.

A front page that is opened every day says nothing of the user's interests, so it is no experience.
Its visits are kept here, with no title or text, because they show which sites the user relies on.
"""

import json
from collections.abc import Iterable

from sqlalchemy import Column, Connection, Float, String, Table

from profile_store.records import DAY
from profile_store.schema import metadata

site_visits = Table(
    "site_visits",
    metadata,
    Column("key", String, primary_key=True),
    Column("site", String, nullable=False, index=True),
    Column("at", Float, primary_key=True),
    sqlite_with_rowid=False,
)

# The limit lets SQLite stop early on a site with thousands of pages.
_DAYS = f"""
SELECT asked.value, (SELECT count(*) FROM (
    SELECT DISTINCT CAST(at / {DAY} AS INTEGER) FROM (
        SELECT at FROM site_visits WHERE site = asked.value
        UNION ALL SELECT at FROM clicks WHERE site = asked.value
        UNION ALL SELECT at FROM experiences JOIN visits ON experience_id = id
        WHERE site = asked.value AND experiences.rating >= 0)
    LIMIT :most))
FROM json_each(:sites) AS asked
"""


def add(db: Connection, visits: Iterable[tuple[str, str, float]]) -> None:
    """Each visit is a key, a site and a time."""
    if rows := [{"key": key, "site": site, "at": at} for key, site, at in visits]:
        db.execute(site_visits.insert().prefix_with("OR IGNORE"), rows)


def days(db: Connection, sites: Iterable[str], most: int) -> dict[str, int]:
    """On how many days, up to `most`, each site was visited, read or opened from a search."""
    rows = db.exec_driver_sql(_DAYS, {"sites": json.dumps(list(sites)), "most": most})
    return dict(rows.all())
