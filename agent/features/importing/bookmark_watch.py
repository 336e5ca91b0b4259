"""Noticing new bookmarks. They are one of the paper's signs of interest, and no proxy sees them."""

from collections.abc import Iterator
from pathlib import Path

from agent.base import browser_profiles
from agent.base.errors import Failure
from agent.base.home import stamp_of
from agent.base.observation import Observation
from agent.core.agent import Agent
from agent.features.importing import judging, registry
from agent.features.importing.entries import Bookmark
from profile_store import state


class BookmarkWatch:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._stamps: dict[Path, tuple[int, ...]] = {}
        self._seen: set[int] = set()

    def poll(self) -> None:
        """Read the files that changed. One that fails is tried again, and holds up no other."""
        problem = None
        for path in self._files():
            # Firefox writes to its write-ahead log long before it touches the database.
            stamp = stamp_of(path) + stamp_of(path.with_name(f"{path.name}-wal"))
            if stamp != self._stamps.get(path):
                try:
                    self._read(path)
                    self._stamps[path] = stamp
                except Failure as failure:
                    problem = failure
        if problem:
            raise problem

    def _files(self) -> Iterator[Path]:
        chosen = [Path(folder).expanduser() for folder in self._agent.settings.browsers.watch]
        for root in [*chosen, *self._agent.home.path.glob("browser/*/")]:
            for profile in browser_profiles.profiles_under(root, root.name):
                yield from browser_profiles.files_in(
                    profile.folder, browser_profiles.BOOKMARK_FILES
                )

    def _read(self, path: Path) -> None:
        with registry.opened(path) as source:
            entries = registry.read(source, registry.BOOKMARKS)
        new = [e for e in entries if isinstance(e, Bookmark) and hash(e) not in self._seen]
        if new:
            self._learn(new)
            self._seen.update(map(hash, new))

    def _learn(self, bookmarks: list[Bookmark]) -> None:
        """What was bookmarked during a pause stays unlearned, even after a restart."""
        agent, now = self._agent, self._agent.now()
        with agent.store.writing() as db:
            if agent.home.paused:
                state.put(db, "bookmarks_paused_at", now)
                return
            paused_at = state.get(db, "bookmarks_paused_at") or 0
        judged = judging.newest_first([b for b in bookmarks if (b.at or now) > paused_at], now)
        agent.learner.record(each for each in judged if isinstance(each, Observation))
