"""The `Bookmarks` and `AccountBookmarks` files of the Chromium family: a tree in JSON."""

from collections.abc import Iterator

from agent.features.importing.entries import Bookmark, as_row, rows_in, text
from agent.features.importing.folders import leaves
from agent.features.importing.source import Source
from agent.features.importing.times import from_chromium


def recognises(source: Source) -> bool:
    return "roots" in as_row(source.json)


def read(source: Source) -> Iterator[Bookmark]:
    roots = as_row(as_row(source.json)["roots"])
    roots.pop("trash", None)  # Vivaldi keeps deleted bookmarks.
    for root in roots.values():
        for node, folder in leaves(rows_in(as_row(root).get("children")), "children", "name"):
            added = from_chromium(node.get("date_added"))
            yield Bookmark(text(node.get("url")), text(node.get("name")), added, folder)
