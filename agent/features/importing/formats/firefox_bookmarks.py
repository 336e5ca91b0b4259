"""The bookmarks in `places.sqlite`. Firefox stores a tag as a folder under a root of its own."""

from collections import defaultdict
from collections.abc import Iterator

from agent.features.importing.entries import Bookmark, text
from agent.features.importing.folders import MAX_DEPTH
from agent.features.importing.source import Source
from agent.features.importing.times import from_unix

BOOKMARK, FOLDER = 1, 2
# The root and its children, such as the menu and the toolbar, do not name subjects.
BUILT_IN_LEVELS = 2


def recognises(source: Source) -> bool:
    return source.has("moz_bookmarks", "fk") and source.has("moz_places", "url")


def read(source: Source) -> Iterator[Bookmark]:
    rows = source.database.execute(
        f"SELECT id, parent, title FROM moz_bookmarks WHERE type = {FOLDER}"
    )
    folders = {folder: (parent, text(title)) for folder, parent, title in rows}
    tags_root = _tags_root(source)
    tags, filed = defaultdict(list), []
    for url, title, added, parent in source.database.execute(f"""
        SELECT url, coalesce(b.title, p.title), dateAdded, parent
        FROM moz_bookmarks b JOIN moz_places p ON p.id = fk WHERE type = {BOOKMARK} ORDER BY b.id
    """):
        if parent in folders and folders[parent][0] == tags_root:
            tags[url].append(folders[parent][1])
        else:
            filed.append((url, title, added, _path(parent, folders)))
    for url, title, added, path in filed:
        yield Bookmark(text(url), text(title), from_unix(added), path, tags=", ".join(tags[url]))


def _path(folder: int, folders: dict[int, tuple[int, str]]) -> tuple[str, ...]:
    names: list[str] = []
    while folder in folders and len(names) < BUILT_IN_LEVELS + MAX_DEPTH:
        folder, name = folders[folder]
        names.insert(0, name)
    return tuple(filter(None, names[BUILT_IN_LEVELS:]))


def _tags_root(source: Source) -> int:
    query = (
        "SELECT folder_id FROM moz_bookmarks_roots WHERE root_name = 'tags'"
        if source.has("moz_bookmarks_roots", "root_name")
        else "SELECT id FROM moz_bookmarks WHERE guid = 'tags________'"
    )
    return next((root for (root,) in source.database.execute(query)), -1)
