"""Looking pages up in the full-text indexes.

The queries are written out, since SQLAlchemy takes longer to build them than SQLite to run them.
"""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from profile_store.separators import joined, quoted

type Ids = NDArray[np.int64]

TITLE_WEIGHT = 5
MAX_SHARP_S = 3  # The places in one term at which "ß" is tried.

_LISTED = "(SELECT value FROM json_each(:values))"
# One string of ids crosses into Python many times faster than a row for each.
_HOLDING = """
    SELECT group_concat(rowid) FROM (
        SELECT rowid FROM texts WHERE texts MATCH :expression
        UNION ALL SELECT rowid FROM texts_extra WHERE texts_extra MATCH :expression)"""
_KNOWN = """
    SELECT word.key FROM json_each(:values) AS word
    WHERE EXISTS (SELECT 1 FROM texts WHERE texts MATCH word.value)
    OR EXISTS (SELECT 1 FROM texts_extra WHERE texts_extra MATCH word.value)"""
# The plus keeps SQLite from running the full-text query once for each page.
_BM25 = f"""
    SELECT rowid, -bm25(texts, {TITLE_WEIGHT}) FROM texts
    WHERE texts MATCH :expression AND +rowid IN {_LISTED}"""
_ON_SITE = "SELECT id, url FROM experiences WHERE '.' || site LIKE '%.' || :domain"
_IN_TOPICS = f"SELECT group_concat(id) FROM experiences WHERE topic_id IN {_LISTED}"
_VISITED = """
    SELECT group_concat(experience_id) FROM visits WHERE at >= :since AND at < :until"""
_AT_ADDRESS = "SELECT group_concat(id) FROM experiences WHERE key >= :first AND key < :beyond"
_LATEST = f"SELECT id FROM experiences WHERE id IN {_LISTED} ORDER BY read_at DESC LIMIT :limit"
_PAGE = """
    SELECT experiences.id, url, key, experiences.title, text, coalesce(notes, ''), language,
        read_at, topic_id, label, rating, reason, seen_only
    FROM experiences CROSS JOIN texts ON texts.rowid = experiences.id
    LEFT JOIN texts_extra ON texts_extra.rowid = experiences.id
    LEFT JOIN topics ON topics.id = topic_id
    WHERE experiences.id = ? AND rating >= 0"""


@dataclass(frozen=True)
class FoundPage:
    id: int
    url: str
    key: str
    title: str
    text: str
    notes: str
    language: str
    read_at: float
    topic_id: int | None
    topic: str | None
    rating: int
    reason: str
    seen_only: bool


def any_of(phrases: Iterable[str], prefixes: Iterable[str] = ()) -> str:
    """An FTS5 expression, in which nothing that a user typed is an operator.

    >>> any_of(["NOT rye"], prefixes=["sourd"])
    '"NOT rye" OR "sourd"*'
    """
    whole = (quoted(spelling) for phrase in phrases for spelling in spellings(phrase))
    begun = (f"{quoted(spelling)}*" for prefix in prefixes for spelling in spellings(prefix))
    return " OR ".join([*whole, *begun])


def spellings(term: str) -> list[str]:
    """The index keeps "ß" and "ss" apart, though writers and keyboards do not.

    >>> spellings("Wasserstrasse")
    ['Wasserstrasse', 'Waßerstrasse', 'Wasserstraße']
    """
    plain = term.replace("ß", "ss")
    places = [match.start() for match in re.finditer("(?=ss|SS)", plain)][-MAX_SHARP_S:]
    return [*dict.fromkeys([term, plain, *(f"{plain[:at]}ß{plain[at + 2 :]}" for at in places)])]


def holding(db: Connection, expression: str) -> Ids:
    """The pages that match in either index. One that matches in both is listed twice."""
    return _ids(db, _HOLDING, expression=expression)


def known_words(db: Connection, words: Sequence[str]) -> list[str]:
    """Those of the words that some page holds, in any English inflection."""
    rows = db.exec_driver_sql(_KNOWN, {"values": json.dumps(list(map(quoted, words)))})
    return [words[index] for index in rows.scalars()]


def bm25(db: Connection, expression: str, ids: Ids) -> dict[int, float]:
    """The scores of those of the pages whose title or text matches. Higher is better."""
    parameters = {"expression": expression, "values": json.dumps(ids.tolist())}
    return dict(db.exec_driver_sql(_BM25, parameters).all())


def page_count(db: Connection) -> int:
    return int(db.exec_driver_sql("SELECT count(*) FROM experiences").scalar_one())


def last_id(db: Connection) -> int:
    return db.exec_driver_sql("SELECT max(id) FROM experiences").scalar() or 0


def on_site(db: Connection, domain: str) -> dict[int, str]:
    """The addresses of the pages at a domain or below it."""
    return dict(db.exec_driver_sql(_ON_SITE, {"domain": domain}).all())


def in_topics(db: Connection, topic_ids: Collection[int]) -> Ids:
    return _ids(db, _IN_TOPICS, values=json.dumps(list(topic_ids)))


def visited(db: Connection, since: float, until: float) -> Ids:
    """The pages with a visit in this time. An undated page has no visit."""
    return _ids(db, _VISITED, since=since, until=until)


def at_address(db: Connection, key: str) -> Ids:
    """The page with this key, and those below it."""
    return _ids(db, _AT_ADDRESS, first=key, beyond=f"{key}0")


def latest(db: Connection, ids: Ids, limit: int) -> list[int]:
    parameters = {"values": json.dumps(ids.tolist()), "limit": limit}
    return list(db.exec_driver_sql(_LATEST, parameters).scalars())


def page(db: Connection, id: int) -> FoundPage | None:
    """The page with its whole text, unless it is disliked."""
    if not (row := db.exec_driver_sql(_PAGE, (id,)).first()):
        return None
    id, url, key, title, text, notes, *rest = row
    return FoundPage(id, url, key, title, joined(text), joined(notes), *rest)


def _ids(db: Connection, query: str, **parameters: object) -> Ids:
    listed = db.exec_driver_sql(query, parameters).scalar()
    return np.fromstring(listed or "", np.int64, sep=",")
