"""The visits in `places.sqlite`, from Firefox, its forks and Firefox for Android."""

from collections.abc import Iterator

from agent.features.importing.entries import HistoryEntry, text
from agent.features.importing.source import Source
from agent.features.importing.times import from_unix

EMBEDS_DOWNLOADS_FRAMES_AND_RELOADS = (4, 7, 8, 9)


def recognises(source: Source) -> bool:
    return source.has("moz_historyvisits", "visit_date") and source.has("moz_places", "url")


def read(source: Source) -> Iterator[HistoryEntry]:
    engagement = _engagement(source)
    description = "description" if source.has("moz_places", "description") else "''"
    rows = source.database.execute(f"""
        SELECT p.id, url, title, {description}, visit_date
        FROM moz_historyvisits JOIN moz_places p ON p.id = place_id
        WHERE NOT coalesce(hidden, 0) AND visit_type NOT IN {EMBEDS_DOWNLOADS_FRAMES_AND_RELOADS}
    """)
    for place, url, title, summary, at in rows:
        seconds, scrolled = engagement.get(place, (None, False))
        yield HistoryEntry(text(url), text(title), from_unix(at), seconds, scrolled, text(summary))


def _engagement(source: Source) -> dict[int, tuple[float, bool]]:
    """Time in view and scrolling, added up by page: Firefox does not tie them to visits."""
    if not source.has("moz_places_metadata", "total_view_time"):
        return {}
    scrolling = "scrolling_time" if source.has("moz_places_metadata", "scrolling_time") else "0"
    rows = source.database.execute(f"""
        SELECT place_id, total(total_view_time) / 1000, total({scrolling})
        FROM moz_places_metadata GROUP BY place_id HAVING total(total_view_time) > 0
    """)
    return {place: (seconds, scrolled > 0) for place, seconds, scrolled in rows}
