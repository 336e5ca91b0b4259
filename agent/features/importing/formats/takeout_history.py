"""Chrome's `History.json` in a Google Takeout. It has no reading times."""

from collections.abc import Iterator

from agent.features.importing.entries import Entry, as_row, converted, rows_in
from agent.features.importing.formats.safari_export import visit
from agent.features.importing.source import Source

NOT_PAGES = ("AUTO_SUBFRAME", "MANUAL_SUBFRAME", "RELOAD", "KEYWORD_GENERATED")


def recognises(source: Source) -> bool:
    return "Browser History" in as_row(source.json)


def read(source: Source) -> Iterator[Entry]:
    rows = rows_in(as_row(source.json)["Browser History"])
    # Safari's export gives its fields the same names.
    return converted((row for row in rows if row.get("page_transition") not in NOT_PAGES), visit)
