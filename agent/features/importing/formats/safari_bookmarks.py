"""Safari's `Bookmarks.plist`, binary or XML. Only items of the reading list have dates."""

import plistlib
from collections.abc import Iterator
from datetime import UTC, datetime

from agent.features.importing.entries import Bookmark, as_row, rows_in, text
from agent.features.importing.folders import leaves
from agent.features.importing.source import Source
from agent.features.importing.times import from_unix


def recognises(source: Source) -> bool:
    is_plist = source.head.startswith(b"bplist") or "<plist" in source.opening
    return is_plist and b"WebBookmarkType" in source.data


def read(source: Source) -> Iterator[Bookmark]:
    try:
        tree = plistlib.loads(source.data)
    except Exception as error:  # plistlib raises arbitrary errors on malformed XML.
        raise source.damaged("it is not a whole property list") from error
    for node, folder in leaves(rows_in(as_row(tree).get("Children")), "Children", "Title"):
        saved = as_row(node.get("ReadingList"))
        day = saved.get("DateAdded")
        yield Bookmark(
            text(node.get("URLString")),
            text(as_row(node.get("URIDictionary")).get("title")),
            from_unix(day.replace(tzinfo=UTC).timestamp()) if isinstance(day, datetime) else None,
            folder,
            note=text(saved.get("PreviewText")),
        )
