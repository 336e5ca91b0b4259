"""Any CSV with a column of addresses, as from Pocket, Instapaper and Raindrop, or a bare list."""

import csv
import re
import reprlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import StringIO
from itertools import islice

from agent.addresses import is_web
from agent.errors import Failure
from agent.importers.entries import BadRow, Bookmark, Entry
from agent.importers.folders import MAX_DEPTH
from agent.importers.source import MAX_BYTES, Source
from agent.importers.times import from_text, is_day_first

# What each column may be called, best first, with only letters kept and in lower case.
HEADINGS = {
    "url": ("url", "href", "link", "address", "uri", "pageurl", "webaddress", "website"),
    "title": ("title", "name", "pagetitle", "titel", "titre", "título", "titolo"),
    "time": (
        "timeadded", "timestamp", "created", "createdat", "added", "dateadded", "saved", "savedat",
        "date", "datetime", "time", "visittime", "lastvisittime", "datum", "fecha",
    ),
    "folder": ("folder", "collection", "category"),
    "tags": ("tags", "labels", "keywords"),
    "note": ("note", "notes", "excerpt", "description", "selection", "highlights"),
}  # fmt: skip
DELIMITERS = ",;\t|"
# A title and some remarks may stand above the header.
ROWS_SEARCHED = 50
# People leave the scheme out when they type an address.
BARE_ADDRESS = re.compile(r"([a-z0-9-]+\.)+[a-z]{2,}(/\S*)?", re.IGNORECASE)

csv.field_size_limit(MAX_BYTES)


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    header: list[str]
    first_row: int
    url_column: int


def recognises(source: Source) -> bool:
    is_plain_text = not source.opening.startswith(("{", "[", "<")) and "\0" not in source.opening
    return is_plain_text and _layout(source) is not None


def read(source: Source) -> Iterator[Entry]:
    layout = _layout(source)
    assert layout
    if any("passw" in heading for heading in layout.header):
        raise Failure(f"{source.name} is a list of passwords, which is never imported.")
    columns = {
        field: [layout.header.index(name) for name in names if name in layout.header]
        for field, names in HEADINGS.items()
    } | {"url": [layout.url_column]}
    rows = [
        (number, {field: _cells(row, places) for field, places in columns.items()})
        for number, row in enumerate(_rows(source, layout.delimiter), start=1)
        if number > layout.first_row and any(row) and _headings(row) != layout.header
    ]
    day_first = is_day_first(time for _, row in rows for time in row["time"][:1])
    for number, row in rows:
        try:
            yield _bookmark(row, day_first)
        except ValueError as error:
            yield BadRow(f"row {number}: {error}")


def _bookmark(row: dict[str, list[str]], day_first: bool | None) -> Bookmark:
    url, title, time, folder = (
        next(iter(row[field]), "") for field in ("url", "title", "time", "folder")
    )
    if BARE_ADDRESS.fullmatch(url):
        url = f"https://{url}"
    if not is_web(url):
        raise ValueError(f"{reprlib.repr(url)} is not a web address")
    return Bookmark(
        url,
        title,
        from_text(time, day_first),
        tuple(name.strip() for name in folder.split("/") if name.strip())[:MAX_DEPTH],
        note="\n".join(row["note"]),
        tags=", ".join(tag for cell in row["tags"] for tag in re.findall(r'\w[^|,"\]]*', cell)),
    )


def _layout(source: Source) -> _Layout | None:
    """The delimiter that gives the most columns, of those under which one holds addresses."""
    layouts = [layout for each in DELIMITERS if (layout := _layout_with(source, each))]
    best = max(layouts, key=lambda layout: len(layout.header), default=None)
    # In a bare list, a comma is part of the address.
    return best if best is None or best.header else layouts[-1]


def _layout_with(source: Source, delimiter: str) -> _Layout | None:
    rows = list(islice(_rows(source, delimiter), ROWS_SEARCHED))
    for number, row in enumerate(rows, start=1):
        header = _headings(row)
        for name in HEADINGS["url"]:
            if name in header:
                return _Layout(delimiter, header, number, header.index(name))
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            if is_web(cell) and not any(character.isspace() for character in cell):
                above = _headings(rows[number - 1]) if number else []
                return _Layout(delimiter, above if len(above) == len(row) else [], number, column)
    return None


def _rows(source: Source, delimiter: str) -> Iterator[list[str]]:
    reader = csv.reader(
        StringIO(source.text, newline=""), delimiter=delimiter, skipinitialspace=True
    )
    return ([cell.strip() for cell in row] for row in reader)


def _headings(row: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell).lower() for cell in row]


def _cells(row: list[str], places: list[int]) -> list[str]:
    return [row[place] for place in places if place < len(row) and row[place]]
