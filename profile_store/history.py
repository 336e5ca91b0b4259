"""Full-text search of the pages read.

The queries are written out, since SQLAlchemy takes longer to build them than SQLite to run them.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from profile_store.texts import joined, separated

TITLE_WEIGHT = 5

_IN_SCOPE = """
    (:domains = '[]' OR EXISTS (
        SELECT 1 FROM json_each(:domains) AS domain WHERE '.' || site LIKE '%.' || domain.value))
    AND (:topics = '[]' OR topic_id IN (SELECT value FROM json_each(:topics)))"""
# The scope is asked of each match. As a join, SQLite might run the full-text query for each page.
_MATCHING = f"""
    SELECT rowid FROM texts WHERE texts MATCH :expression
    AND (:anywhere OR EXISTS (SELECT 1 FROM experiences WHERE id = texts.rowid AND {_IN_SCOPE}))
    ORDER BY bm25(texts, {TITLE_WEIGHT}) LIMIT :limit"""
_LATEST = f"SELECT id FROM experiences WHERE {_IN_SCOPE} ORDER BY read_at DESC LIMIT :limit"
_PAGES = f"""
    SELECT experiences.id, url, experiences.title, text, read_at, topic_id, label
    FROM json_each(:ids) AS wanted
    CROSS JOIN experiences ON experiences.id = wanted.value
    CROSS JOIN texts ON texts.rowid = experiences.id
    LEFT JOIN topics ON topics.id = topic_id
    WHERE rating >= 0 AND {_IN_SCOPE} ORDER BY wanted.key"""


@dataclass(frozen=True)
class Scope:
    """Where to look. Empty, it is everywhere."""

    domains: Sequence[str] = ()
    topic_ids: Sequence[int] = ()

    @property
    def parameters(self) -> dict[str, object]:
        return {
            "domains": json.dumps(self.domains),
            "topics": json.dumps(self.topic_ids),
            "anywhere": not (self.domains or self.topic_ids),
        }


@dataclass(frozen=True)
class Page:
    id: int
    url: str
    title: str
    text: str
    read_at: float
    topic_id: int | None
    topic: str | None


def matching(
    db: Connection, wanted: Sequence[str], unwanted: Sequence[str], scope: Scope, limit: int
) -> list[int]:
    """The experiences that hold every wanted word or phrase and no unwanted one, best first."""
    expression = " ".join(map(_quoted, wanted))
    if unwanted:
        expression = f"({expression}) NOT ({' OR '.join(map(_quoted, unwanted))})"
    parameters = scope.parameters | {"expression": expression, "limit": limit}
    return list(db.exec_driver_sql(_MATCHING, parameters).scalars())


def latest(db: Connection, scope: Scope, limit: int) -> list[int]:
    return list(db.exec_driver_sql(_LATEST, scope.parameters | {"limit": limit}).scalars())


def pages(db: Connection, ids: Sequence[int], scope: Scope) -> list[Page]:
    """Those of the experiences that are in scope and not disliked, in the order given."""
    rows = db.exec_driver_sql(_PAGES, scope.parameters | {"ids": json.dumps(ids)})
    return [Page(id, url, title, joined(text), *rest) for id, url, title, text, *rest in rows]


def _quoted(term: str) -> str:
    """In quotes, nothing that a user types is an FTS5 operator."""
    return '"{}"'.format(separated(term).replace('"', '""'))
