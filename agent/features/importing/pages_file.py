"""The pages file: JSON Lines, each a page that was read with interest. It is read as a stream."""

import gzip
import json
import reprlib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

from agent.base.addresses import is_web
from agent.features.importing.entries import BadRow, Row, as_row, required, text
from agent.features.importing.source import Source
from agent.features.importing.times import from_text
from agent.text import bounded_json

# This is several times the size of the largest real page.
MAX_LINE_CHARACTERS = 16 * 2**20
LINES_SEARCHED = 20
GZIP_MAGIC = b"\x1f\x8b"


@dataclass(frozen=True, slots=True)
class Line:
    url: str
    title: str
    text: str
    html: str
    at: float | None
    rating: int


def recognises(source: Source) -> bool:
    """Whether any of the first lines is a page, so that one bad line does not hide the rest."""
    opening = source.opening
    is_other_text = opening.startswith(("[", "<", "{\n", "{\r")) or "{" not in opening
    if is_other_text and not source.head.startswith(GZIP_MAGIC):
        return False
    for _, line in islice(_lines(source), LINES_SEARCHED):
        with suppress(bounded_json.LimitError):
            if "url" in _row(line):
                return True
    return False


def count(source: Source) -> int:
    return sum(1 for _ in _lines(source))


def read(source: Source) -> Iterator[Line | BadRow]:
    for number, line in _lines(source):
        try:
            yield _page(line)
        except ValueError as error:
            yield BadRow(f"line {number}: {error}")


def _lines(source: Source) -> Iterator[tuple[int, str]]:
    with _as_text(source) as file:
        starts = iter(lambda: file.readline(MAX_LINE_CHARACTERS), "")
        for number, line in enumerate(starts, start=1):
            rest = line
            while rest and not rest.endswith("\n"):
                rest = file.readline(MAX_LINE_CHARACTERS)
            if not line.isspace():
                yield number, line


@contextmanager
def _as_text(source: Source) -> Iterator[TextIO]:
    opener = gzip.open if source.head.startswith(GZIP_MAGIC) else open
    try:
        with opener(source.path, "rb") as file:
            encoding = json.detect_encoding(file.read(4))
        with opener(source.path, "rt", encoding=encoding, errors="surrogateescape") as text_file:
            yield text_file
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise source.damaged(error) from error


def _row(line: str) -> Row:
    try:
        # Files that were joined end to end have a byte order mark in the middle.
        return as_row(bounded_json.loads(line.removeprefix("\ufeff")))
    except bounded_json.LimitError:
        raise
    except ValueError:
        return {}


def _page(line: str) -> Line:
    if len(line) == MAX_LINE_CHARACTERS:
        raise ValueError(f"it is longer than {MAX_LINE_CHARACTERS // 2**20} MB")
    if text(line) != line.strip():
        raise ValueError("it is not UTF-8; save the file in that encoding")
    if not (row := _row(line)):
        raise ValueError("it is not a JSON object")
    if not is_web(url := required(row, "url")):
        raise ValueError(f"{reprlib.repr(url)} is not a web address")
    if (rating := row.get("rating")) not in (1, -1, 0, "1", "-1", None):
        raise ValueError(f'"rating" must be 1 or -1, not {reprlib.repr(rating)}')
    for field in ("title", "text", "html"):
        if not isinstance(row.get(field), str | None):
            raise ValueError(f'"{field}" must be a string')
    title, body, html = (text(row.get(field)) for field in ("title", "text", "html"))
    return Line(url, title, body, html, from_text(row.get("time")), int(rating or 0))
