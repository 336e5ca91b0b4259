"""`MyActivity.json` in a Google Takeout: visits, among searches and other things done."""

from collections.abc import Iterator
from urllib.parse import parse_qs, urlsplit

from agent.features.importing.entries import Entry, HistoryEntry, Row, converted, rows_in, text
from agent.features.importing.source import Source
from agent.features.importing.times import from_text

WRAPPER = "https://www.google.com/url?"


def recognises(source: Source) -> bool:
    return any({"header", "time"} <= row.keys() for row in rows_in(source.json))


def read(source: Source) -> Iterator[Entry]:
    return converted(filter(_is_visit, rows_in(source.json)), _visit)


def _is_visit(row: Row) -> bool:
    in_chrome = row.get("header") == "Chrome" or row.get("products") == ["Chrome"]
    return in_chrome or text(row.get("titleUrl")).startswith(WRAPPER)


def _visit(row: Row) -> HistoryEntry:
    url = text(row.get("titleUrl"))
    if url.startswith(WRAPPER):
        url = parse_qs(urlsplit(url).query).get("q", [""])[0]
    return HistoryEntry(
        url, text(row.get("title")).removeprefix("Visited "), from_text(row.get("time"))
    )
