"""Firefox's bookmark backups: a tree in JSON, which `.jsonlz4` files hold as one LZ4 block."""

from collections.abc import Iterator

import lz4.block

from agent.features.importing.entries import Bookmark, as_row, rows_in, text
from agent.features.importing.folders import leaves
from agent.features.importing.source import Source
from agent.features.importing.times import from_unix

MAGIC = b"mozLz40\0"


def recognises(source: Source) -> bool:
    return as_row(_tree(source)).get("type") == "text/x-moz-place-container"


def read(source: Source) -> Iterator[Bookmark]:
    roots = [
        root | {"title": ""} if "root" in root else root
        for root in rows_in(as_row(_tree(source)).get("children"))
        if root.get("root") != "tagsFolder"
    ]
    for node, folder in leaves(roots, "children", "title"):
        yield Bookmark(
            text(node.get("uri")),
            text(node.get("title")),
            from_unix(node.get("dateAdded")),
            folder,
            tags=text(node.get("tags")),
        )


def _tree(source: Source) -> object:
    if not source.head.startswith(MAGIC):
        return source.json
    block = source.data.removeprefix(MAGIC)
    source.check_size(int.from_bytes(block[:4], "little"))
    try:
        return source.parse_json(lz4.block.decompress(block))
    except (lz4.block.LZ4BlockError, ValueError) as error:
        raise source.damaged("it cannot be unpacked") from error
