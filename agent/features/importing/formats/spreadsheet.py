"""Any CSV with a column of addresses, as from Pocket, Instapaper and Raindrop, or a bare list."""

import csv
import re
import reprlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from io import StringIO
from itertools import islice

from agent.base.addresses import is_web
from agent.base.errors import Failure
from agent.features.importing.entries import BadRow, Bookmark, Entry
from agent.features.importing.folders import MAX_DEPTH
from agent.features.importing.formats import text_list
from agent.features.importing.source import MARKDOWN_LINK, MAX_BYTES, Source
from agent.features.importing.times import from_text, is_day_first

# What each column may be called, best first, with only letters kept and in lower case.
HEADINGS = {
    "url": ("url", "href", "link", "address", "uri", "pageurl", "webaddress", "website"),
    "title": ("title", "name", "pagetitle", "titel", "titre", "título", "titolo"),
    "time": (
        "timeadded", "timestamp", "created", "createdat", "added", "dateadded", "saved", "savedat",
        "date", "datetime", "time", "visittime", "lastvisittime", "readat", "datum", "fecha",
    ),
    "folder": ("folder", "collection", "category"),
    "tags": ("tags", "labels", "keywords"),
    "note": ("note", "notes", "excerpt", "description", "selection", "highlights"),
    "rating": ("rating",),
}  # fmt: skip
# A file with such a column lists pages read, as our CSV export does, rather than bookmarks.
READING_TIMES = {"readat", "visittime", "lastvisittime"}
DELIMITERS = "\t;|,"
# A title and some remarks may stand above the header.
ROWS_SEARCHED = 50
COLUMNS_SEARCHED = 20
CHARACTERS_SEARCHED = 2**20
DATE = re.compile(r"(\d{4}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-]\d{4})(T?[\d\s:.+Z-]*)|1\d{9}")
MAX_LINES_A_ROW = 200
# People leave the scheme out when they type an address.
BARE_ADDRESS = re.compile(r"(?!\d+\.)[a-z0-9-]+(\.[a-z0-9-]+)*\.[a-z]{2,}(/\S*)?", re.IGNORECASE)
CLOCK = re.compile(r"\d\d?:\d\d(:\d\d)?\s?([ap]m)?", re.IGNORECASE)
PASSWORD = re.compile("passw|kennwort|motdepasse|contraseña|senha|пароль|密码|パスワード")
MARKUP_OR_BINARY = re.compile(r"^(?!<http)[{\[<]|[\x01-\x08]")

csv.field_size_limit(MAX_BYTES)


@dataclass(frozen=True, eq=False)
class _Layout:
    delimiter: str
    header: list[str]
    first_line: int
    url_column: int


def recognises(source: Source) -> bool:
    if MARKUP_OR_BINARY.search(MARKDOWN_LINK.sub("-", source.opening, count=1)):
        return False
    return _layout(source) is not None or text_list.recognises(source.text[:CHARACTERS_SEARCHED])


def read(source: Source) -> Iterator[Entry]:
    layout, opening = _layout(source), source.text[:CHARACTERS_SEARCHED]
    if layout and any(map(PASSWORD.search, layout.header)):
        raise Failure(f"{source.name} is a list of passwords, which is never imported.")
    if layout is None or (not _is_table(opening, layout) and text_list.recognises(opening)):
        yield from text_list.read(source.text)
        return
    columns = {
        field: [layout.header.index(name) for name in names if name in layout.header]
        for field, names in HEADINGS.items()
    }
    if not layout.header:
        columns |= _guessed_columns(_first_rows(opening, layout), layout.url_column)
    columns["url"] = [layout.url_column]
    rows = [
        (line, {field: _cells(row, places) for field, places in columns.items()})
        for line, row in _rows(source.text, layout.delimiter)
        if line >= layout.first_line and _headings(row) != layout.header
    ]
    day_first = is_day_first(time for _, row in rows for time in row["time"][:1])
    was_read = bool(layout.header) and any(
        layout.header[place] in READING_TIMES for place in columns["time"][:1]
    )
    for line, row in rows:
        try:
            yield _bookmark(row, day_first, was_read)
        except ValueError as error:
            yield BadRow(f"line {line}: {error}")


def _first_rows(text: str, layout: _Layout) -> list[list[str]]:
    rows = islice(_rows(text, layout.delimiter), ROWS_SEARCHED)
    return [row for line, row in rows if line >= layout.first_line]


def _is_table(text: str, layout: _Layout) -> bool:
    """Titles hold bars too, so those only divide columns under a heading or beside a date."""
    if set(layout.header) & set(HEADINGS["url"]):
        return True
    if text_list.alternates(text):
        return False
    if len(layout.header) > 1:
        return True
    rows = _first_rows(text, layout)
    if layout.delimiter == "|":
        return bool(_guessed_columns(rows, layout.url_column)["time"])
    return 2 * sum(len(row) > 1 for row in rows) > len(rows)


def _guessed_columns(rows: list[list[str]], url_column: int) -> dict[str, list[int]]:
    """Where no heading names them, a column of dates is the time, and one of words the title.

    A title has several words, or is a plain word in the only column of text. The columns of a
    list of passwords are neither, and must not be stored.
    """
    places = range(min(max(map(len, rows), default=0), COLUMNS_SEARCHED))
    cells = {at: [cell for row in rows for cell in _cells(row, [at])] for at in places}
    others = {at: column for at, column in cells.items() if column and at != url_column}
    times = [at for at, column in others.items() if all(map(DATE.fullmatch, column))]
    texts = {at: column for at, column in others.items() if at not in times}

    def is_title(cell: str) -> bool:
        is_word = cell.isalpha() or not cell.isascii()
        return any(map(str.isalpha, cell)) and (" " in cell or (is_word and len(texts) == 1))

    titles = [at for at, column in texts.items() if 2 * sum(map(is_title, column)) >= len(column)]
    return {"time": times[:1], "title": titles[:1]}


def _bookmark(row: dict[str, list[str]], day_first: bool | None, was_read: bool) -> Bookmark:
    cell, title, time, folder = (
        next(iter(row[field]), "") for field in ("url", "title", "time", "folder")
    )
    if not (url := _address(cell)):
        raise ValueError(f"{reprlib.repr(cell)} is not a web address")
    if ":" not in time:  # The time of day may have a column of its own.
        time = " ".join([time, *filter(CLOCK.fullmatch, row["time"][1:2])])
    return Bookmark(
        url,
        title,
        from_text(time, day_first),
        tuple(name.strip() for name in folder.split("/") if name.strip())[:MAX_DEPTH],
        note="\n".join(row["note"]),
        tags=", ".join(tag for tags in row["tags"] for tag in re.findall(r'\w[^|,"\]]*', tags)),
        disliked=row["rating"] == ["-1"],  # As in our own table of pages.
        only_read=was_read,
    )


def _address(cell: str) -> str:
    url = f"https://{cell}" if BARE_ADDRESS.fullmatch(cell) else cell
    return url if is_web(url) else ""


def _layout(source: Source) -> _Layout | None:
    """Of the delimiters under which a column holds addresses, the one that splits every row most.

    In a bare list none does, and the first stands: an address can hold a comma, but not a tab.
    """
    layouts = {}
    for delimiter in DELIMITERS:
        rows = list(islice(_rows(source.text[:CHARACTERS_SEARCHED], delimiter), ROWS_SEARCHED))
        if layout := _under_heading(rows, delimiter) or _by_content(rows, delimiter):
            layouts[layout] = len(layout.header) or min(len(row) for _, row in rows)
    return max(layouts, key=layouts.__getitem__, default=None)


def _under_heading(rows: list[tuple[int, list[str]]], delimiter: str) -> _Layout | None:
    for number, (line, row) in enumerate(rows, start=1):
        header, below = _headings(row), rows[number:]
        for column in (header.index(name) for name in HEADINGS["url"] if name in header):
            cells = [cell for _, row in below for cell in _cells(row, [column])]
            if len(rows) == 1 or any(map(_address, cells)):
                return _Layout(delimiter, header, line + 1, column)
    return None


def _by_content(rows: list[tuple[int, list[str]]], delimiter: str) -> _Layout | None:
    """A column that is mostly addresses. Prose with an address here and there is no list."""
    found = [
        (column, number)
        for number, (_, row) in enumerate(rows)
        for column, cell in enumerate(row)
        if is_web(cell) and " " not in cell
    ]
    for column, count in Counter(column for column, _ in found).most_common(1):
        if 2 * count >= len(rows):
            first = next(number for place, number in found if place == column)
            line, row = rows[first]
            above = _headings(rows[first - 1][1]) if first else []
            return _Layout(delimiter, above if len(above) == len(row) else [], line, column)
    return None


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds anything, with the number of its first line."""
    lines, start = StringIO(text, newline="").readlines(), 0
    reader = partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
    while start < len(lines):
        ahead = range(start, min(start + MAX_LINES_A_ROW, len(lines)))
        whole = reader((lines[index] for index in ahead), strict=True)
        try:
            row, length = next(whole), whole.line_num
        except csv.Error:  # A quote that is never closed must not swallow the rows below it.
            row, length = next(reader([lines[start]])), 1
        if any(cells := [cell.strip() for cell in row]):
            yield start + 1, cells
        start += length


def _headings(row: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell).lower() for cell in row]


def _cells(row: list[str], places: list[int]) -> list[str]:
    return [row[place] for place in places if place < len(row) and row[place]]
