"""Bookmark folders: walking a tree of them, and telling subjects from built-in folders."""

from collections.abc import Iterator

from agent.base.addresses import host_of, within_any
from agent.features.importing.entries import Bookmark, Row, rows_in, text

# Folder names below this depth are dropped, so that a path stays cheap to copy.
MAX_DEPTH = 32

# Folders that name a place in the browser or a state in a service, not a subject.
CONTAINERS = frozenset({
    "archive", "bookmarks", "bookmarks bar", "bookmarks menu", "bookmarks toolbar", "bookmarksbar",
    "bookmarksmenu", "com.apple.readinglist", "favorites", "favorites bar", "favourites",
    "imported", "misc", "mobile bookmarks", "new folder", "other bookmarks", "read later",
    "reading list", "starred", "to read", "unlabeled", "unread", "unsorted", "unsorted bookmarks",
})  # fmt: skip

# What Firefox and Linux distributions put in every new profile: a folder, and where it points.
PREINSTALLED = {
    "Mozilla Firefox": ("mozilla.org", "mozilla.com", "firefox.com"),
    "Ubuntu and Free Software links": ("ubuntu.com", "debian.org", "launchpad.net"),
    "Debian": ("debian.org",),
    "Fedora Project": ("fedoraproject.org",),
}


def inside(folder: tuple[str, ...], name: str) -> tuple[str, ...]:
    """The path of a subfolder. One with no name adds nothing."""
    return (*folder, name)[:MAX_DEPTH] if name else folder


def leaves(nodes: list[Row], children: str, name: str) -> Iterator[tuple[Row, tuple[str, ...]]]:
    """Each node that is not a folder, with the names of the folders above it, in file order."""
    pending: list[tuple[Row, tuple[str, ...]]] = [(node, ()) for node in reversed(nodes)]
    seen: set[int] = set()
    while pending:
        node, folder = pending.pop()
        if children not in node:
            yield node, folder
        elif id(node[children]) not in seen:  # A binary property list can contain itself.
            seen.add(id(node[children]))
            path = inside(folder, text(node.get(name)))
            pending.extend((child, path) for child in reversed(rows_in(node[children])))


def subjects(folder: tuple[str, ...]) -> tuple[str, ...]:
    """The part of a folder's path that can hint at a topic."""
    return tuple(
        name
        for name in folder
        if name.casefold() not in CONTAINERS and not name.casefold().startswith("imported from")
    )


def is_preinstalled(bookmark: Bookmark) -> bool:
    domains = PREINSTALLED.get(bookmark.folder[-1], ()) if bookmark.folder else ()
    return within_any(host_of(bookmark.url), domains)
