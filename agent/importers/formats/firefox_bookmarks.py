"""The bookmarks in `places.sqlite`. Firefox stores a tag as a folder under a root of its own."""

from collections import defaultdict
from collections.abc import Iterator

from agent.importers.entries import Bookmark, Row, text
from agent.importers.folders import leaves
from agent.importers.source import Source
from agent.importers.times import from_unix

FOLDER = 2


def recognises(source: Source) -> bool:
    return source.has("moz_bookmarks", "fk") and source.has("moz_places", "url")


def read(source: Source) -> Iterator[Bookmark]:
    children: defaultdict[int, list[Row]] = defaultdict(list)
    for row_id, parent, kind, title, url, added in source.database.execute("""
        SELECT b.id, coalesce(parent, 0), type, coalesce(b.title, p.title), url, dateAdded
        FROM moz_bookmarks b LEFT JOIN moz_places p ON p.id = fk ORDER BY b.id
    """):
        held = {"children": children[row_id]} if kind == FOLDER else {"url": url, "added": added}
        children[parent].append({"id": row_id, "title": title, **held})

    tags_root = _tags_root(source)
    tags = defaultdict(list)
    for node, tag in leaves(children[tags_root], "children", "title"):
        tags[node["url"]] += tag

    roots = [root for top in children[0] for root in children[top["id"]] if root["id"] != tags_root]
    # The roots are the menu, the toolbar and the like, whose names say nothing.
    for node, folder in leaves((root | {"title": ""} for root in roots), "children", "title"):
        yield Bookmark(
            text(node["url"]),
            text(node["title"]),
            from_unix(node["added"]),
            folder,
            tags=", ".join(tags[node["url"]]),
        )


def _tags_root(source: Source) -> int:
    query = (
        "SELECT folder_id FROM moz_bookmarks_roots WHERE root_name = 'tags'"
        if source.has("moz_bookmarks_roots", "root_name")
        else "SELECT id FROM moz_bookmarks WHERE guid = 'tags________'"
    )
    return next((root for (root,) in source.database.execute(query)), -1)
