"""Safari's `History.db`. It records no reading time."""

from collections.abc import Iterator

from agent.features.importing.entries import HistoryEntry, text
from agent.features.importing.source import Source
from agent.features.importing.times import from_unix

SECONDS_FROM_1970_TO_2001 = 978_307_200


def recognises(source: Source) -> bool:
    return source.has("history_visits", "history_item") and source.has("history_items", "url")


def read(source: Source) -> Iterator[HistoryEntry]:
    rows = source.database.execute(f"""
        SELECT url, v.title, nullif(visit_time, 0) + {SECONDS_FROM_1970_TO_2001}
        FROM history_visits v JOIN history_items i ON i.id = history_item
        WHERE load_successful AND redirect_destination IS NULL
    """)
    for url, title, at in rows:
        yield HistoryEntry(text(url), text(title), from_unix(at))
