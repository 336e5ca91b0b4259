"""The browser histories on this machine, and which pages they have lately recorded."""

import os
import re
import threading
from dataclasses import dataclass, field
from pathlib import Path

from agent.base.addresses import key_of
from agent.base.browser_profiles import HISTORY_FILES, installed, profiles_under, unreadable_places
from agent.base.config import Privacy
from agent.base.errors import Failure
from agent.base.home import Home, stamp_of
from agent.features.importing.api import SECONDS_FROM_1970_TO_2001 as SAFARI_EPOCH
from agent.features.importing.api import from_chromium, from_unix, opened

# A browser's family, by the name of its history file.
_FAMILIES = dict(zip(HISTORY_FILES, ("Chromium", "Firefox", "Safari"), strict=True))
# Unlike an import, these queries count reloads, such as that of a restored tab.
_LAST_VISITS = {
    "Chromium": (
        "SELECT u.url, max(visit_time) FROM visits v JOIN urls u ON u.id = v.url"
        " WHERE visit_time >= (? + 11644473600) * 1e6 GROUP BY u.id",
        from_chromium,
    ),
    "Firefox": (
        "SELECT url, max(visit_date) FROM moz_historyvisits JOIN moz_places p ON p.id = place_id"
        " WHERE visit_date >= ? * 1e6 GROUP BY p.id",
        from_unix,
    ),
    "Safari": (
        f"SELECT url, max(visit_time) + {SAFARI_EPOCH} FROM history_visits"
        " JOIN history_items i ON i.id = history_item"
        f" WHERE visit_time >= ? - {SAFARI_EPOCH} GROUP BY i.id",
        from_unix,
    ),
}


def family_of(user_agent: str) -> str | None:
    """Chromium's user agent names Safari too, so the order matters.

    >>> family_of("Mozilla/5.0 (X11) HeadlessChrome/156.0 Safari/537.36"), family_of("curl/8")
    ('Chromium', None)
    """
    signs = {"Firefox": "Firefox/", "Chromium": "Chrom(e|ium)/", "Safari": "Safari/"}
    return next((family for family, sign in signs.items() if re.search(sign, user_agent)), None)


@dataclass(frozen=True)
class History:
    label: str
    family: str
    file: Path

    def matches(self, user_agent: str) -> bool:
        """A user agent of no known family matches every history."""
        return family_of(user_agent) in (self.family, None)


def find(home: Home, rules: Privacy) -> list[History]:
    """List the histories of `run --open`, plus the configured ones or else all installed ones."""
    ours = sorted(home.path.glob("browser/*/"))
    chosen = [Path(folder).expanduser() for folder in rules.confirm_with]
    profiles = [each for root in ours + chosen for each in profiles_under(root, root.name)]
    found = [
        History(profile.label, family, profile.folder / name)
        for profile in profiles + ([] if chosen else installed())
        for name, family in _FAMILIES.items()
        if os.path.lexists(profile.folder / name)
    ]
    # Include unreadable folders, such as Safari's without Full Disk Access.
    for browser, folder, name in [] if chosen else unreadable_places():
        found.append(History(browser, _FAMILIES[name], folder / name))
    return found


@dataclass(frozen=True)
class Snapshot:
    last_visits: dict[int, float] = field(default_factory=dict)  # By `page_hash`.
    problem: str | None = None


def page_hash(url: str) -> int:
    """Only hashes are kept in memory, so that `forget` has no addresses to erase here."""
    return hash(key_of(url))


class HistoryReader:
    """Reads a history again only when its files have changed, since each read copies them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._cache: dict[Path, tuple[object, Snapshot]] = {}

    def cached(self, history: History) -> Snapshot:
        """Return the contents from the last read, without blocking."""
        return self._cache.get(history.file, (None, Snapshot()))[1]

    def read(self, history: History, since: float) -> Snapshot:
        with self._lock:
            stamp = [stamp_of(Path(f"{history.file}{end}")) for end in ("", "-wal", "-journal")]
            known, contents = self._cache.get(history.file, (None, Snapshot()))
            if stamp != known or contents.problem:
                contents = _snapshot(history, since)
                self._cache[history.file] = stamp, contents
            return contents


def _snapshot(history: History, since: float) -> Snapshot:
    query, as_time = _LAST_VISITS[history.family]
    try:
        with opened(history.file) as source:
            is_unused = not source.head
            rows = [] if is_unused else source.database.execute(query, [since]).fetchall()
    except Failure as failure:
        return Snapshot(
            problem=f"the history of {history.label} cannot be read, so its private windows cannot "
            f"be told from the others. {failure} Let this program read the file, or if it is "
            "damaged, quit the browser and restore it or move it away."
        )
    visits = sorted((as_time(at) or 0, page_hash(str(url))) for url, at in rows)
    return Snapshot({page: at for at, page in visits})
