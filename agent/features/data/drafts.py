"""Writing an export so that a killed process leaves no copy of the profile lying about.

On Linux the file has no name until it is whole. Elsewhere it needs one from the start, so the name
is noted in the home, and the next command or the running service deletes what was abandoned.
"""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

from agent.base.home import Home


@contextmanager
def replacing(home: Home, path: Path) -> Iterator[BinaryIO]:
    """An owner-only file, which takes the place of `path` only if the block succeeds."""
    sweep(home)
    name = secrets.token_hex(8)
    note, draft = home.path / f"draft-{name}.path", path.with_name(f".unfinished-export-{name}")
    with FileLock(note.with_suffix(".lock"), mode=0o600):
        try:
            note.write_bytes(bytes(draft))
            unnamed = _unnamed_file(path.parent)
            with unnamed or open(draft, "xb", opener=partial(os.open, mode=0o600)) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
                if unnamed:
                    _give_name(unnamed, draft)
            draft.replace(path)
        finally:
            _discard(note)


def sweep(home: Home) -> None:
    """Delete the drafts of exports that were killed. One under way still holds its lock."""
    for note in list(home.path.glob("draft-*.path")):
        with suppress(OSError), FileLock(note.with_suffix(".lock"), timeout=0):
            _discard(note)


def _discard(note: Path) -> None:
    with suppress(FileNotFoundError):
        if draft := note.read_bytes():
            Path(os.fsdecode(draft)).unlink()
    note.unlink(missing_ok=True)
    with suppress(OSError):  # Windows cannot delete it while it is held.
        note.with_suffix(".lock").unlink()


def _unnamed_file(folder: Path) -> BinaryIO | None:
    """Open a file without a name, or return None where `O_TMPFILE` is unsupported."""
    if hasattr(os, "O_TMPFILE") and Path("/proc/self/fd").is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o600), "wb")
    return None


def _give_name(file: BinaryIO, path: Path) -> None:
    # Passing `src_dir_fd` makes Python call linkat, which unlike link can follow this symlink.
    os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno(), follow_symlinks=True)
