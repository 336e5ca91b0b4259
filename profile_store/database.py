"""Opening the database, and transactions on it."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError

from profile_store import versions
from profile_store.errors import StoreError

__all__ = ["Connection", "Store"]

WAIT_FOR_WRITER = 60  # Seconds; erasing a large profile holds the database for several.

_DAMAGED = "is damaged, and was left as it is; `personal-searcher doctor` explains the way back"
_PROBLEMS = {
    sqlite3.SQLITE_BUSY: "is locked by another program; close that and try again",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check the permissions of its folder",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_FULL: "cannot grow because the disk is full; free some space and try again",
    sqlite3.SQLITE_IOERR: "cannot be written; check that the disk has space and try again",
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_READONLY: "is read-only; check its permissions",
}


class Store:
    """The profile's database, brought to the current format. Safe to share between threads."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._writer = threading.Lock()
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": WAIT_FOR_WRITER, "isolation_level": None},
            hide_parameters=True,  # They hold addresses and text, which logs must not.
            pool_size=3,
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure)
        try:
            if not path.exists():
                path.touch(mode=0o600)
        except OSError as error:
            raise StoreError(f"Cannot write to {path.parent} ({error.strerror}).") from error
        with self.exclusive() as db:
            versions.bring_up_to_date(db, path)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A snapshot, which no writer waits for."""
        with self._connection() as db:
            db.exec_driver_sql("BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction: all of it is committed, or none."""
        with self.exclusive() as db:
            db.exec_driver_sql("BEGIN IMMEDIATE")
            yield db
            db.commit()

    @contextmanager
    def exclusive(self) -> Iterator[Connection]:
        """A connection outside any transaction, while no other thread writes."""
        with self._writer, self._connection() as db:
            yield db

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        """Translates failures of the file. Mistakes in our own SQL stay visible."""
        try:
            with self._engine.connect() as db:
                yield db
        except (DBAPIError, sqlite3.Error) as error:
            code = getattr(getattr(error, "orig", error), "sqlite_errorcode", 0) & 0xFF
            if code not in _PROBLEMS:
                raise
            raise StoreError(f"{self.path} {_PROBLEMS[code]}.") from error

    def close(self) -> None:
        self._engine.dispose()


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA journal_size_limit = 16000000")
