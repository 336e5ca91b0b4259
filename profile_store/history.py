"""Full-text search of the pages read.

The queries are written out, since SQLAlchemy takes longer to build them than SQLite to run them.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from profile_store.texts import joined, separated

TITLE_WEIGHT = 5
MOST_SHARP_S = 3  # The places in one term at which "ß" is tried.

_IN_SCOPE = """
    (:domains = '[]' OR EXISTS (
        SELECT 1 FROM json_each(:domains) AS domain WHERE '.' || site LIKE '%.' || domain.value))
    AND (:topics = '[]' OR topic_id IN (SELECT value FROM json_each(:topics)))"""
# A subquery checks the scope. With a join, SQLite might run the full-text query for each page.
_MATCHING = f"""
    SELECT rowid FROM texts WHERE texts MATCH :expression
    AND (:anywhere OR EXISTS (SELECT 1 FROM experiences WHERE id = texts.rowid AND {_IN_SCOPE}))
    ORDER BY bm25(texts, {TITLE_WEIGHT}) LIMIT :limit"""
_LATEST = f"SELECT id FROM experiences WHERE {_IN_SCOPE} ORDER BY read_at DESC LIMIT :limit"
_AT_ADDRESS = f"SELECT id FROM experiences WHERE key >= :first AND key < :beyond AND {_IN_SCOPE}"
_LATEST_AT = f"{_AT_ADDRESS} ORDER BY read_at DESC LIMIT :limit"
# The unary plus likewise keeps SQLite from running the full-text query for each page.
_MATCHING_AT = f"""
    SELECT rowid FROM texts WHERE texts MATCH :expression AND +rowid IN ({_AT_ADDRESS})
    ORDER BY bm25(texts, {TITLE_WEIGHT}) LIMIT :limit"""
_PAGES = f"""
    SELECT experiences.id, url, experiences.title, text, read_at, topic_id, label, rating, reason
    FROM json_each(:ids) AS wanted
    CROSS JOIN experiences ON experiences.id = wanted.value
    CROSS JOIN texts ON texts.rowid = experiences.id
    LEFT JOIN topics ON topics.id = topic_id
    WHERE rating >= 0 AND {_IN_SCOPE} ORDER BY wanted.key"""


@dataclass(frozen=True)
class Scope:
    """The domains and topics to search. An empty scope covers everything."""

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
class FoundPage:
    id: int
    url: str
    title: str
    text: str
    read_at: float
    topic_id: int | None
    topic: str | None
    rating: int
    reason: str


def matching(
    db: Connection, wanted: Sequence[str], unwanted: Sequence[str], scope: Scope, limit: int
) -> list[int]:
    """The experiences that hold every wanted word or phrase and no unwanted one, best first."""
    expression = _all_of(wanted)
    if unwanted:
        expression = f"({expression}) NOT ({' OR '.join(map(_quoted, unwanted))})"
    parameters = scope.parameters | {"expression": expression, "limit": limit}
    return list(db.exec_driver_sql(_MATCHING, parameters).scalars())


def at_address(
    db: Connection, name: str, wanted: Sequence[str], scope: Scope, limit: int
) -> list[int]:
    """The experiences under a key, or at a host that begins with a bare name such as "github".

    They hold every wanted word, and come best first; with no such words, the latest first.
    """
    first, beyond = (name, f"{name}0") if "." in name else (f"{name}.", f"{name}/")
    parameters = scope.parameters | {"first": first, "beyond": beyond, "limit": limit}
    if not wanted:
        return list(db.exec_driver_sql(_LATEST_AT, parameters).scalars())
    if not db.exec_driver_sql(f"{_AT_ADDRESS} LIMIT 1", parameters).first():
        return []
    parameters["expression"] = _all_of(wanted)
    return list(db.exec_driver_sql(_MATCHING_AT, parameters).scalars())


def latest(db: Connection, scope: Scope, limit: int) -> list[int]:
    return list(db.exec_driver_sql(_LATEST, scope.parameters | {"limit": limit}).scalars())


def pages(db: Connection, ids: Sequence[int], scope: Scope) -> list[FoundPage]:
    """Those of the experiences that are in scope and not disliked, in the order given."""
    rows = db.exec_driver_sql(_PAGES, scope.parameters | {"ids": json.dumps(ids)})
    return [FoundPage(id, url, title, joined(text), *rest) for id, url, title, text, *rest in rows]


def spellings(term: str) -> list[str]:
    """The index keeps "ß" and "ss" apart, though writers and keyboards do not.

    >>> spellings("Wasserstrasse")
    ['Wasserstrasse', 'Waßerstrasse', 'Wasserstraße']
    """
    plain = term.replace("ß", "ss")
    places = [match.start() for match in re.finditer("(?=ss|SS)", plain)][-MOST_SHARP_S:]
    return [*dict.fromkeys([term, plain, *(f"{plain[:at]}ß{plain[at + 2 :]}" for at in places)])]


def _all_of(terms: Sequence[str]) -> str:
    return " AND ".join(f"({' OR '.join(map(_quoted, spellings(term)))})" for term in terms)


def _quoted(term: str) -> str:
    """In quotes, nothing that a user types is an FTS5 operator."""
    return '"{}"'.format(separated(term).replace('"', '""'))
