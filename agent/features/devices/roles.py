"""What each kind of key may ask for."""

from enum import StrEnum
from fnmatch import fnmatchcase

# All that an extension's key opens. None of these may return, export or erase the history.
OBSERVING_CALLS = frozenset(
    {
        "/bridge/bookmark",
        "/bridge/document",
        "/bridge/followed",
        "/bridge/links",
        "/bridge/open",
        "/bridge/passage",
        "/bridge/pause",
        "/bridge/rate",
        "/bridge/report",
        "/bridge/restricted",
        "/bridge/results",
        "/bridge/rules",
    }
)


# A route that is in neither of these lists is closed to a reading key.
_READING_PAGES = (
    *("/", "/newspaper/*", "/sources", "/look-ahead"),
    *("/search", "/search/sites", "/search/bangs", "/api/search", "/api/suggest"),
    *("/reading", "/reading/*", "/api/history"),
    *("/page", "/profile", "/profile/*"),
)
_READING_CHANGES = (
    *("/newspaper/*", "/sources/offer", "/look-ahead"),
    *("/search/clicks/*", "/search/rate", "/search/sites", "/search/threshold"),
    *("/reading/note", "/page/rate", "/profile/explain", "/pause", "/resume"),
)
# No key opens these. Operations read and write files by path, and the rest sets up this machine.
_TOKEN_ONLY = ("/api/operations/*", "/setup", "/setup/*", "/proxy.pac", "/newspaper.atom")


class Role(StrEnum):
    READ = "read"
    OBSERVE = "observe"
    MANAGE = "manage"

    @property
    def purpose(self) -> str:
        return {
            Role.READ: "search, read and rate",
            Role.OBSERVE: "report pages and mark links",
            Role.MANAGE: "use every page but Set-up",
        }[self]

    def allows(self, path: str, method: str = "GET") -> bool:
        match self:
            case Role.OBSERVE:
                return path in OBSERVING_CALLS
            case Role.READ:
                return _matches(path, _READING_PAGES if is_safe(method) else _READING_CHANGES)
            case Role.MANAGE:
                return not _matches(path, (*_TOKEN_ONLY, "/bridge/*"))


def is_safe(method: str) -> bool:
    return method in ("GET", "HEAD")


def _matches(path: str, patterns: tuple[str, ...]) -> bool:
    # Routes match with `$`, which also takes a path that ends in a line break.
    return any(fnmatchcase(path.removesuffix("\n"), pattern) for pattern in patterns)
