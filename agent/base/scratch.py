"""Temporary folders for copies of a browser's files, which must not outlast a killed process."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock

PREFIX = "personal-searcher-"
COPIES = "copies-"


@contextmanager
def folder() -> Iterator[Path]:
    """A temporary folder with a lock beside it, by which `sweep` tells that it is in use."""
    sweep()
    with (
        TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as outer,
        FileLock(Path(outer, "lock"), thread_local=False),
        TemporaryDirectory(prefix=COPIES, dir=outer) as inner,
    ):
        yield Path(inner)


def sweep() -> None:
    """Delete the folders of processes that were killed."""
    for inner in list(Path(gettempdir()).glob(f"{PREFIX}*/{COPIES}*")):
        with suppress(OSError), FileLock(inner.with_name("lock"), timeout=0):
            shutil.rmtree(inner.parent)
