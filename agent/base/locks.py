"""The one order in which a thread may take the agent's shared locks.

Two threads that take two locks in opposite orders stop for ever, but only when their timing is
unlucky. Checking the order makes such code fail every time that it runs.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum


class Level(IntEnum):
    """A thread that holds a lock may take only those further down."""

    STUDYING = 1
    STORE_WRITER = 2
    PROFILE = 3
    AGENT = 4


class LockOrderError(RuntimeError):
    """A bug that could have been a deadlock."""


class _Held(threading.local):
    def __init__(self) -> None:
        self.levels: list[Level] = []


_held = _Held()


@contextmanager
def in_order(level: Level, *, reentrant: bool = False) -> Iterator[None]:
    """Enter this just before the lock of that level, and leave it just after."""
    levels = _held.levels
    if levels and level <= max(levels) and not (reentrant and level in levels):
        raise LockOrderError(f"{level.name} must not be taken while {max(levels).name} is held.")
    levels.append(level)
    try:
        yield
    finally:
        levels.remove(level)


class OrderedLock:
    """A reentrant lock that raises `LockOrderError` when it is taken out of order."""

    def __init__(self, level: Level) -> None:
        self._level = level
        self._lock = threading.RLock()

    @contextmanager
    def held(self) -> Iterator[None]:
        with in_order(self._level, reentrant=True), self._lock:
            yield
