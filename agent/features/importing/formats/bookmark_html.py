"""The Netscape bookmark file that every browser exports, and Pocket's plainer list of links.

Its elements are never closed, so tree builders disagree about what is in which folder. Reading
it as a stream of tags leaves no doubt: `<DL>` enters the folder last named, and `</DL>` leaves.
"""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from io import StringIO

from agent.features.importing.entries import BadRow, Bookmark, Entry, Row, converted, text
from agent.features.importing.folders import inside
from agent.features.importing.source import Source
from agent.features.importing.times import from_text

SIGNS = re.compile(r"netscape-bookmark-file|<dl>\s*<p>|\s(add_date|time_added)=|>pocket export<")
# Browsers write addresses unescaped, and the parser would read "&region=" as "®ion=".
BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")
BROWSERS_OWN_FOLDERS = {"personal_toolbar_folder", "unfiled_bookmarks_folder"}


def recognises(source: Source) -> bool:
    return source.opening.startswith("<") and bool(SIGNS.search(source.opening))


def read(source: Source) -> Iterator[Entry]:
    reader = _Reader()
    try:
        reader.feed(BARE_AMPERSAND.sub("&amp;", source.text))
    except (AssertionError, ValueError) as error:  # A malformed declaration or character.
        raise source.damaged("it is not well-formed") from error
    yield from converted(reader.links, _bookmark)
    if "<" in reader.rawdata:
        yield BadRow(f"line {reader.getpos()[0]}: a tag is never closed, so the rest is unread")


def _bookmark(link: Row) -> Bookmark:
    return Bookmark(
        text(link.get("href")),
        text(link["title"].getvalue()),
        from_text(link.get("add_date") or link.get("time_added")),
        link["folder"],
        note=text(link["note"].getvalue() or link.get("description")),
        tags=text(link.get("tags")),
    )


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.links: list[Row] = []
        self._folders: list[tuple[str, ...]] = [()]
        self._heading = StringIO()
        self._note: StringIO | None = None
        self._writing: StringIO | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self._writing, self._note = StringIO(), StringIO()
            parts = {"title": self._writing, "note": self._note, "folder": self._folders[-1]}
            self.links.append(dict(attrs) | parts)
        elif tag == "h3":
            self._heading, self._note = StringIO(), None
            self._writing = None if BROWSERS_OWN_FOLDERS & dict(attrs).keys() else self._heading
        elif tag == "dl":
            self._folders.append(inside(self._folders[-1], text(self._heading.getvalue())))
            self._heading, self._writing = StringIO(), None
        elif tag in ("dd", "dt"):
            self._writing = self._note if tag == "dd" else None

    def handle_endtag(self, tag: str) -> None:
        if tag in ("a", "h3", "dl"):
            self._writing = None
        if tag == "dl" and len(self._folders) > 1:
            self._folders.pop()

    def handle_data(self, data: str) -> None:
        if self._writing:
            self._writing.write(data)
