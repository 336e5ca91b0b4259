"""Pinboard's JSON export. It calls a title `description`, and a note `extended`."""

from collections.abc import Iterator

from agent.features.importing.entries import (
    Bookmark,
    Entry,
    Row,
    converted,
    required,
    rows_in,
    text,
)
from agent.features.importing.source import Source
from agent.features.importing.times import from_text


def recognises(source: Source) -> bool:
    return any("href" in row for row in rows_in(source.json))


def read(source: Source) -> Iterator[Entry]:
    return converted(rows_in(source.json), _bookmark)


def _bookmark(row: Row) -> Bookmark:
    return Bookmark(
        required(row, "href"),
        text(row.get("description")),
        from_text(row.get("time")),
        note=text(row.get("extended")),
        tags=text(row.get("tags")),
    )
