"""The Netscape bookmark file that every browser exports, and any plainer HTML list of links.

Its elements are never closed, so tree builders disagree about what is in which folder. Reading
it as a stream of tags leaves no doubt: `<DL>` enters the folder last named, and `</DL>` leaves.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from html.parser import HTMLParser
from io import StringIO

from agent.base.addresses import is_web
from agent.features.importing.entries import BadRow, Bookmark, Entry, Row, converted, text
from agent.features.importing.folders import inside
from agent.features.importing.source import Source
from agent.features.importing.times import from_text

SIGNS = re.compile(r"netscape-bookmark-file|<dl>\s*<p>|\s(add_date|time_added)=|>pocket export<")
# Browsers write addresses unescaped, and the parser would read "&region=" as "®ion=".
BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")
CHARACTERS_SEARCHED = 2**20
LINE_STARTS = {"li", "dt", "dd", "td", "p", "div", "br", "body", "ol", "ul", "h1", "h2", "h3", "h4"}
MOSTLY = 0.8
TEXT_PER_LINK = 200  # Characters. A page with more text than this beside its links is an article.
BROWSERS_OWN_FOLDERS = {"personal_toolbar_folder", "unfiled_bookmarks_folder"}


def recognises(source: Source) -> bool:
    if not source.opening.startswith("<"):
        return False
    return bool(SIGNS.search(source.opening)) or _is_list_of_links(source)


def _is_list_of_links(source: Source) -> bool:
    """Whether nearly every link starts a line and gives a whole address, as no saved page's do."""
    survey = _Survey()
    with suppress(AssertionError, ValueError):
        survey.feed(source.text[:CHARACTERS_SEARCHED])
    if survey.listed < 2 and "<li" not in source.opening.replace("<link", ""):
        return False
    return survey.listed > MOSTLY * survey.links and survey.prose <= TEXT_PER_LINK * survey.listed


def read(source: Source) -> Iterator[Entry]:
    reader = _Reader(headings_are_folders=not SIGNS.search(source.opening))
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
        re.sub(r"\s*\n\s*", " ", text(link["title"].getvalue())),
        from_text(link.get("add_date") or link.get("time_added")),
        link["folder"],
        note=text(link["note"].getvalue() or link.get("description")),
        tags=text(link.get("tags")),
    )


class _Survey(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.links = self.listed = self.prose = 0
        self._starts_line, self._is_prose = True, True

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a" and not (address := dict(attrs).get("href") or "#").startswith("#"):
            self.links += 1
            self.listed += self._starts_line and is_web(address.strip())
        self._starts_line |= tag in LINE_STARTS
        self._is_prose = tag not in ("a", "style", "script", "title")

    def handle_endtag(self, tag: str) -> None:
        self._starts_line |= tag in LINE_STARTS
        self._is_prose = True

    def handle_data(self, data: str) -> None:
        self.prose += len(data.strip()) * self._is_prose
        if any(map(str.isalpha, data)):
            self._starts_line = False


class _Reader(HTMLParser):
    def __init__(self, headings_are_folders: bool) -> None:
        super().__init__()
        self._sections = ("h1", "h2", "h3") if headings_are_folders else ()
        self._section = StringIO()
        self.links: list[Row] = []
        self._folders: list[tuple[str, ...]] = [()]
        self._heading = StringIO()
        self._note: StringIO | None = None
        self._writing: StringIO | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self._writing, self._note = StringIO(), StringIO()
            section = text(self._section.getvalue())
            folder = inside((), section) if section else self._folders[-1]
            parts = {"title": self._writing, "note": self._note, "folder": folder}
            self.links.append(dict(attrs) | parts)
        elif tag in self._sections:
            self._writing = self._section = StringIO()
        elif tag == "h3":
            self._heading, self._note = StringIO(), None
            self._writing = None if BROWSERS_OWN_FOLDERS & dict(attrs).keys() else self._heading
        elif tag == "dl":
            self._folders.append(inside(self._folders[-1], text(self._heading.getvalue())))
            self._heading, self._writing = StringIO(), None
        elif tag in ("dd", "dt", "li"):
            self._writing = self._note if tag == "dd" else None

    def handle_endtag(self, tag: str) -> None:
        if tag in ("a", "h3", "dl", *self._sections):
            self._writing = None
        if tag == "dl" and len(self._folders) > 1:
            self._folders.pop()

    def handle_data(self, data: str) -> None:
        if self._writing:
            self._writing.write(data)
