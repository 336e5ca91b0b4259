"""The history in the archive that Safari exports. It has each page's latest visit only."""

from collections.abc import Iterator

from agent.features.importing.entries import (
    Entry,
    HistoryEntry,
    Row,
    as_row,
    converted,
    required,
    rows_in,
    text,
)
from agent.features.importing.source import Source
from agent.features.importing.times import from_unix


def recognises(source: Source) -> bool:
    return {"metadata", "history"} <= as_row(source.json).keys()


def read(source: Source) -> Iterator[Entry]:
    shown = (
        row
        for row in rows_in(as_row(source.json)["history"])
        if not row.get("destination_url") and not row.get("latest_visit_was_load_failure")
    )
    return converted(shown, visit)


def visit(row: Row) -> HistoryEntry:
    return HistoryEntry(
        required(row, "url"), text(row.get("title")), from_unix(row.get("time_usec"))
    )
