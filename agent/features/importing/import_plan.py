"""Looking through everything that is to be imported, before any of it is written."""

import re
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from agent.base import browser_profiles
from agent.base.errors import Failure
from agent.features.importing import pages_file, registry
from agent.features.importing.entries import BadRow, Bookmark, HistoryEntry
from agent.features.importing.source import HEAD_BYTES, Source

# Match on any line, so that an export with a comment above it is not taken for a pages file.
OUR_EXPORT = re.compile(r'^\{.*"format":\s*"personal-searcher"', re.MULTILINE)
GZIP = zlib.MAX_WBITS | 16
MAX_PROBLEMS_SHOWN = 5


@dataclass
class ImportPlan:
    """Histories and bookmarks are held whole, to be sorted. Files with page text are not."""

    entries: list[HistoryEntry | Bookmark] = field(default_factory=list)
    pages_files: list[tuple[Path, str]] = field(default_factory=list)
    lines: int = 0
    exports: list[tuple[Path, str]] = field(default_factory=list)
    feed_lists: list[bytes] = field(default_factory=list)
    unreadable: int = 0
    notes: list[str] = field(default_factory=list)

    def add_file(self, path: Path, name: str = "") -> None:
        """Raises `Failure` for a file that is missing, damaged or of no known kind."""
        with registry.opened(path, name) as source:
            if not source.opening:
                self.notes.append(f"{source.name} is empty.")
            elif _is_our_export(source):
                self.exports.append((path, source.name))
            elif source.opening.startswith("<") and "<opml" in source.opening:
                self.feed_lists.append(source.data)
            elif pages_file.recognises(source):
                self.pages_files.append((path, source.name))
                self.lines += pages_file.count(source)
            else:
                for entry in registry.read(source):
                    if isinstance(entry, BadRow):
                        self.add_bad_row(entry, source.name)
                    else:
                        self.entries.append(entry)

    def add_profiles(self, folders: list[Path]) -> None:
        """One file that is locked or damaged does not keep the others from being read."""
        failures, files = [], []
        for folder in folders:
            if not (own := browser_profiles.files_in(folder)):
                inside = browser_profiles.profiles_under(folder, "")
                hint = f" Name one inside it, such as {inside[0].folder}." if inside else ""
                raise Failure(f"{folder} is a folder, but not a browser's profile.{hint}")
            files += own
            if browser_profiles.hides_bookmarks(folder):
                self.notes.append(
                    f"The bookmarks in {folder} are encrypted. "
                    "Export them from the browser as HTML, and import that file."
                )
        for path in files:
            try:
                self.add_file(path)
            except Failure as failure:
                failures.append(failure)
        if failures and len(failures) == len(files):
            raise failures[0]
        self.notes += map(str, failures)

    def add_bad_row(self, row: BadRow, name: str) -> None:
        self.unreadable += 1
        if self.unreadable <= MAX_PROBLEMS_SHOWN:
            self.notes.append(f"{name}, {row.problem}.")


def _is_our_export(source: Source) -> bool:
    opening = source.opening
    with suppress(zlib.error):
        head = zlib.decompressobj(GZIP).decompress(source.head, HEAD_BYTES)
        opening = head.decode("utf-8-sig", "replace")
    return bool(OUR_EXPORT.search(opening))
