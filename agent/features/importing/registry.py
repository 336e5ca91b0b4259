"""Every importer, and the one way to read a file with whichever of them recognise it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from agent.base.errors import Failure
from agent.features.importing import archive
from agent.features.importing.entries import BadRow, Entry
from agent.features.importing.formats import (
    bookmark_html,
    chromium_bookmarks,
    chromium_history,
    firefox_backup,
    firefox_bookmarks,
    firefox_history,
    pinboard,
    safari_bookmarks,
    safari_export,
    safari_history,
    spreadsheet,
    takeout_activity,
    takeout_history,
)
from agent.features.importing.source import Source
from agent.profile import card


class Importer(Protocol):
    def recognises(self, source: Source) -> bool:
        """Whether the file is of this kind, judging by its content and never by its name."""

    def read(self, source: Source) -> Iterator[Entry]:
        """What the file holds. Raises `Failure` if it is too damaged to go on."""


HISTORIES: tuple[Importer, ...] = (
    chromium_history,
    firefox_history,
    safari_export,
    safari_history,
    takeout_activity,
    takeout_history,
)
BOOKMARKS: tuple[Importer, ...] = (
    bookmark_html,
    chromium_bookmarks,
    firefox_backup,
    firefox_bookmarks,
    pinboard,
    safari_bookmarks,
    spreadsheet,
)
IMPORTERS = HISTORIES + BOOKMARKS


@contextmanager
def opened(path: Path, name: str = "") -> Iterator[Source]:
    """The file as a source, with what can go wrong in reading it put into the user's terms."""
    source = Source(path, name)
    try:
        if path.exists() and not path.is_file():
            raise Failure(f"{source.name} is not an ordinary file.")
        with source:
            yield source
    except PermissionError as error:
        raise Failure(
            f"{source.name} may not be read. Safari's files need Full Disk Access for this"
            " program; on Windows, close the browser first."
        ) from error
    except OSError as error:
        raise Failure(f"{source.name} could not be read: {error.strerror or error}.") from error
    except (sqlite3.Error, UnicodeError) as error:
        raise source.damaged(error) from error


def read(source: Source, importers: tuple[Importer, ...] = IMPORTERS) -> list[Entry]:
    """The file's http and https entries and its bad rows. Unused profiles have empty files."""
    if not source.opening:
        return []
    parts = archive.members(source) if archive.recognises(source) else [source]
    readings = [
        list(each.read(part)) for part in parts for each in importers if each.recognises(part)
    ]
    if not readings and card.is_card(source.opening):
        raise Failure(
            f"{source.name} is a card. "
            "Use it with `personal-searcher compare` or `personal-searcher card seed`.",
            on_page=f"{source.name} is someone’s card. Choose it alone, to compare it with yours.",
        )
    if not readings:
        raise Failure(f"{source.name} is {_describe_unknown(source)}")
    return [
        entry
        for reading in readings
        for entry in reading
        if isinstance(entry, BadRow) or entry.url[:6].lower().startswith(("http:", "https:"))
    ]


def _describe_unknown(source: Source) -> str:
    """The end of a sentence that says what an unrecognised file seems to be instead."""
    if source.tables:
        return "a database, but not a browser's history or bookmarks."
    if archive.recognises(source):
        return "an archive with no history or bookmarks in it. Save a spreadsheet as CSV."
    if source.opening.startswith("<"):
        return "HTML or XML, but not a list of bookmarks. From Google Takeout, ask for JSON."
    if source.json is not None:
        return 'JSON, but not a known export. A pages file has one object with a "url" a line.'
    return "not a history, a bookmark export, a pages file or a CSV with a column of addresses."
