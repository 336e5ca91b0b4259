"""The text of each experience, kept once, in an FTS5 table whose rowid is the experience's id."""

import re
from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, column, select, table

from profile_store.records import Text
from profile_store.schema import among

texts = table("texts", column("rowid"), column("title"), column("text"), column("emphasis"))

# FTS5 cuts words at spaces, which Chinese, Japanese and Thai do without. With an invisible
# separator around each of their characters, a word is found as a phrase.
_SEPARATOR = "\u200b"
_UNSPACED = re.compile("([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff])")


def separated(text: str) -> str:
    """Text as the index holds it. A query needs the same treatment."""
    return text if text.isascii() else _UNSPACED.sub(rf"{_SEPARATOR}\1{_SEPARATOR}", text)


def joined(text: str) -> str:
    """Text from the index, as it was written."""
    return text.replace(_SEPARATOR, "")


def by_id(db: Connection, ids: Iterable[int]) -> dict[int, Text]:
    rows = db.execute(select(texts).where(among(texts.c.rowid, ids)))
    return {id: Text(joined(title), joined(text), emphasis) for id, title, text, emphasis in rows}


def save(db: Connection, changed: Mapping[int, Text]) -> None:
    rows = [(id, separated(t.title), separated(t.text), t.emphasis) for id, t in changed.items()]
    if rows:
        db.exec_driver_sql(
            "INSERT OR REPLACE INTO texts (rowid, title, text, emphasis) VALUES (?, ?, ?, ?)",
            sorted(rows),  # Out of order, FTS5 writes a new segment for each row.
        )
