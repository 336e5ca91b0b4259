"""A file to be imported, seen as whichever of text, JSON or a database an importer asks for."""

import json
import re
import shutil
import sqlite3
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path

from agent.base import scratch
from agent.base.errors import Failure
from agent.text import bounded_json

HEAD_BYTES = 8192
# For files that are read whole. Ten years of Takeout history are about half of this.
MAX_BYTES = 256 * 2**20
COPY_ATTEMPTS = 3
MARKDOWN_LINK = re.compile(r'\[(?!\s*[{"\[])[^\n]*\]\(http')


class Source(ExitStack):
    """The file itself is only ever read. Leaving the `with` block removes any copy of it."""

    def __init__(self, path: Path, name: str = "") -> None:
        super().__init__()
        self.path = path
        self.name = name or str(path)

    @cached_property
    def head(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(HEAD_BYTES)

    @cached_property
    def opening(self) -> str:
        """The first few thousand characters in lower case, for recognising a kind of text."""
        return self.head.decode(json.detect_encoding(self.head), "replace").lstrip().lower()

    @cached_property
    def data(self) -> bytes:
        self.check_size(self.path.stat().st_size)
        return self.path.read_bytes()

    @cached_property
    def text(self) -> str:
        from bs4.dammit import EncodingDetector, UnicodeDammit

        declared = EncodingDetector.find_declared_encoding(self.head, is_html=True)
        decoded = UnicodeDammit(self.data, user_encodings=["utf-8", declared or "windows-1252"])
        return decoded.unicode_markup or ""

    @cached_property
    def json(self) -> object:
        """The file's one JSON value, or None if it does not begin like one."""
        if not self.opening.startswith(("{", "[")) or MARKDOWN_LINK.match(self.opening):
            return None
        return self.parse_json(self.data)

    def parse_json(self, data: bytes) -> object:
        try:
            return bounded_json.loads(data)
        except bounded_json.LimitError as error:
            raise Failure(f"{self.name} cannot be imported: {error}.") from error
        except ValueError as error:
            raise self.damaged(error) from error

    @cached_property
    def tables(self) -> dict[str, set[str]]:
        """The columns of each table, or nothing if this is not an SQLite file."""
        tables: dict[str, set[str]] = {}
        if self.head.startswith(b"SQLite format 3\0"):
            for table, column in self.database.execute(
                "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
                " WHERE t.type = 'table' AND t.rootpage > 0"
            ):
                tables.setdefault(table, set()).add(column)
        return tables

    def has(self, table: str, column: str) -> bool:
        return column in self.tables.get(table, ())

    @cached_property
    def database(self) -> sqlite3.Connection:
        """A private copy, because a running browser locks the original against readers."""
        for _ in range(COPY_ATTEMPTS - 1):
            with suppress(sqlite3.DatabaseError):  # The browser may write during the copy.
                return self._copy_of_database()
        return self._copy_of_database()

    def _copy_of_database(self) -> sqlite3.Connection:
        copy = self.scratch_folder() / "copy"
        shutil.copyfile(self.path, copy)
        for companion in ("-wal", "-journal"):  # The newest visits are often only in the log.
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{self.path.resolve()}{companion}", f"{copy}{companion}")
        database = self.enter_context(closing(sqlite3.connect(copy)))
        database.text_factory = lambda stored: stored.decode(errors="replace")
        if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("it fails SQLite's own check")
        return database

    def scratch_folder(self) -> Path:
        return self.enter_context(scratch.folder())

    def check_size(self, size: int) -> None:
        if size > MAX_BYTES:
            raise Failure(f"{self.name} is over {MAX_BYTES // 2**20} MB; import it in parts.")

    def damaged(self, cause: object) -> Failure:
        return Failure(f"{self.name} is damaged or incomplete ({cause}).")
