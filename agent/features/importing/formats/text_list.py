"""Addresses with their titles in plain text, as extensions for tabs and people's notes have them.

A line is `address | title`, `title - address` or a Markdown link, or titles and addresses take
turns. `spreadsheet.py` reads these, when a file is not a table.
"""

import re
import reprlib
from collections.abc import Iterator
from itertools import islice

from agent.base.addresses import is_web
from agent.features.importing.entries import BadRow, Bookmark, Entry

LINES_SEARCHED = 50
LONGEST_LINE = 10_000

_BULLET = re.compile(r"^([-*+•]|\d+[.)])\s+(\[[ x]\]\s+)?")
_ADDRESS = r"(?P<url>https?://[^\s|<>]++)"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        r"\[(?P<title>.*)\]\((?P<url>https?://\S+)\)(\s.*)?",
        rf"<?{_ADDRESS}>?(\s*\||\s+[-–—:]\s|\s|$)(?P<title>.*)",
        rf"(?P<title>.*?)(\||\s[-–—]\s|:\s|\s)\s?<?{_ADDRESS}>?",
    )
]
_HEADING = re.compile(r"#+ .*|[-=_*]{3,}")


def recognises(text: str) -> bool:
    """Whether half of the first lines are links, and any has a title. Prose has fewer links."""
    lines = _first_lines(text)
    links = list(filter(None, map(_link, lines)))
    has_titles = any(link.title for link in links) or _take_turns(lines)
    return has_titles and 2 * len(links) >= len(lines)


def alternates(text: str) -> bool:
    """Whether titles and addresses have lines of their own."""
    return _take_turns(_first_lines(text))


def read(text: str) -> Iterator[Entry]:
    lines = list(_lines(text))
    if _take_turns([line for _, line in lines]):
        pairs = zip(lines[::2], lines[1::2], strict=True)
        lines = [(number, f"{first} | {second}") for (number, first), (_, second) in pairs]
    for number, line in lines:
        yield _link(line) or BadRow(f"line {number}: {reprlib.repr(line)} is not a web address")


def _first_lines(text: str) -> list[str]:
    return [line for _, line in islice(_lines(text), LINES_SEARCHED)]


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, whole in enumerate(text.splitlines(), start=1):
        if (line := whole.strip()[:LONGEST_LINE]) and not _HEADING.fullmatch(line):
            yield number, _BULLET.sub("", line)


def _link(line: str) -> Bookmark | None:
    for form in _FORMS:
        if (match := form.fullmatch(line)) and is_web(match["url"]):
            return Bookmark(match["url"], match["title"].strip(), None)
    return None


def _take_turns(lines: list[str]) -> bool:
    """Whether every other line is a bare address. One pair alone may be a heading and a link."""
    bare = [bool((link := _link(line)) and not link.title) for line in lines]
    return len(bare) >= 4 and bare == [bare[0], not bare[0]] * (len(bare) // 2)
