"""How often the user returns to a site. Pages that were only seen count, since habits do."""

import json
from collections.abc import Iterable

from sqlalchemy import Connection

from profile_store.records import DAY

# The limit lets SQLite stop early on a site with thousands of pages.
_DAYS = f"""
SELECT asked.value, (SELECT count(*) FROM (
    SELECT DISTINCT CAST(at / {DAY} AS INTEGER) FROM (
        SELECT at FROM clicks WHERE site = asked.value
        UNION ALL SELECT at FROM experiences JOIN visits ON experience_id = id
        WHERE site = asked.value AND experiences.rating >= 0)
    LIMIT :most))
FROM json_each(:sites) AS asked
"""


def days(db: Connection, sites: Iterable[str], most: int) -> dict[str, int]:
    """On how many days, up to `most`, each site was visited, read or opened from a search."""
    rows = db.exec_driver_sql(_DAYS, {"sites": json.dumps(list(sites)), "most": most})
    return dict(rows.all())
