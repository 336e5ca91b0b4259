"""The ZIP files that Safari, Google Takeout and Pocket export.

They hold much else, even passwords, under names in the account's language. So a member is
unpacked only when its opening shows it to be a history or a list of bookmarks, and the only
spreadsheets opened at all are Pocket's.
"""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator

from agent.features.importing.source import HEAD_BYTES, Source

# `zipfile` bounds its memory use only for these methods, and exporters use no others.
SAFE_COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
CANDIDATE = re.compile(r"(\.json|\.html?|(^|/)part_\d+\.csv)$", re.IGNORECASE)
WANTED = re.compile(
    rb'NETSCAPE-Bookmark-file|time_added|"Browser History"|"time_usec"|"titleUrl"', re.IGNORECASE
)


def recognises(source: Source) -> bool:
    return source.head.startswith(b"PK\x03\x04")


def members(source: Source) -> Iterator[Source]:
    """Each member worth reading, as a temporary file that lasts until the next is asked for."""
    path = source.scratch_folder() / "member"
    try:
        with zipfile.ZipFile(source.path) as archive:
            unpacked = 0
            for member in archive.infolist():
                if _is_wanted(archive, member):
                    unpacked += member.file_size
                    source.check_size(unpacked)
                    with archive.open(member) as packed, path.open("wb") as file:
                        shutil.copyfileobj(packed, file)
                    yield Source(path, f"{member.filename} in {source.name}")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise source.damaged(error) from error


def _is_wanted(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    if member.compress_type not in SAFE_COMPRESSIONS or not CANDIDATE.search(member.filename):
        return False
    with archive.open(member) as packed:
        return bool(WANTED.search(packed.read(HEAD_BYTES)))
