"""Keeps what is read in private windows out of the profile.

HTTP carries no sign of a private window, but a browser leaves its pages out of the history. So a
view counts only once a history shows it. Until then it waits in memory, and nothing of it is
written anywhere. Only a browser whose family has no history at all, such as a scripted one, is
trusted without this check.
"""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from agent.base.errors import Failure
from agent.base.lru import LRUDict
from agent.core.agent import Agent
from agent.core.events import Forgotten
from agent.features.browsing import histories
from agent.features.browsing.histories import History, HistoryReader, Snapshot, family_of, page_hash

WAIT_SECONDS = 60  # Chromium writes its history about every ten seconds.
# A tab opened in the morning and read in the evening has only the morning's visit.
VISIT_COUNTS_FOR_SECONDS = 12 * 3600
# Chromium notes every load, so there a page that was just fetched needs a visit of its own. Firefox
# leaves out restored tabs and some reloads.
JUST_LOADED_SECONDS = 60
MAX_PENDING = 1000


@dataclass(eq=False)
class _PendingView:
    url: str
    at: float
    action: Callable[[], object]
    user_agent: str
    expires: float
    is_just_loaded: bool = False

    def is_in(self, contents: list[Snapshot]) -> bool:
        needs_own_visit = self.is_just_loaded and family_of(self.user_agent) == "Chromium"
        oldest = 2 * JUST_LOADED_SECONDS if needs_own_visit else VISIT_COUNTS_FOR_SECONDS
        page, earliest = page_hash(self.url), self.at - oldest
        return any(each.last_visits.get(page, 0) >= earliest for each in contents)


class Unconfirmed:
    """The views that no history has shown yet."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._reader = HistoryReader()
        self._lock = threading.Lock()
        self._views: deque[_PendingView] = deque(maxlen=MAX_PENDING)
        self._expired: LRUDict[int, None] = LRUDict()
        self._last_found: list[History] = []
        agent.on_forget.add(self._forget)

    @property
    def pages(self) -> int:
        """How many pages are waiting or were dropped as private."""
        with self._lock:
            return len(self._expired.keys() | {page_hash(view.url) for view in self._views})

    def unless_private(
        self,
        url: str,
        at: float,
        action: Callable[[], object],
        user_agent: str = "",
        loaded_at: float | None = None,
    ) -> None:
        """Run `action`, now or later, if `url` was opened at `at` in an ordinary window.

        `loaded_at` is when the proxy last saw the page being fetched.
        """
        is_just_loaded = loaded_at is not None and loaded_at > at - JUST_LOADED_SECONDS
        view = _PendingView(
            url, at, action, user_agent, self._agent.now() + WAIT_SECONDS, is_just_loaded
        )
        if not self._defer(view):
            action()

    def _defer(self, view: _PendingView) -> bool:
        """Queue the view if it still needs confirming, and return whether it was queued."""
        found = self._histories(view.user_agent)
        if not self._must_confirm(found) or view.is_in(list(map(self._reader.cached, found))):
            return False
        with self._lock:
            self._views.append(view)
        return True

    def problem_for(self, user_agent: str) -> str | None:
        """Return the last error in reading this browser's history, without reading it again."""
        found = (each for each in self._last_found if each.matches(user_agent))
        return next(filter(None, (self._reader.cached(each).problem for each in found)), None)

    def test(self, url: str, user_agent: str) -> Literal["shown", "not shown", "not checked"]:
        """What would become of a view of this address in this browser."""
        if not self._must_confirm(found := self._histories(user_agent)):
            return "not checked"
        now = self._agent.now()
        if _PendingView(url, now, lambda: None, user_agent, now).is_in(self._read(found)):
            return "shown"
        if problem := self.problem_for(user_agent):
            raise Failure(f"Nothing is learned: {problem}")
        return "not shown"

    def settle(self) -> None:
        with self._lock:
            views = list(self._views)
        now = self._agent.now()
        browsers = {view.user_agent for view in views}
        contents = {browser: self._read(self._histories(browser)) for browser in browsers}
        for view in views:
            is_confirmed = view.is_in(contents[view.user_agent])
            with self._lock:
                if view not in self._views or not (is_confirmed or view.expires <= now):
                    continue
                self._views.remove(view)
                if not is_confirmed:
                    self._expired[page_hash(view.url)] = None
            if is_confirmed:
                view.action()
        if problem := next(filter(None, map(self.problem_for, browsers)), None):
            raise Failure(f"Pages are not learned: {problem}")

    async def aclose(self) -> None:
        with suppress(Failure):
            await asyncio.to_thread(self.settle)

    def _histories(self, user_agent: str) -> list[History]:
        self._last_found = found = histories.find(self._agent.home, self._agent.settings.privacy)
        return [each for each in found if each.matches(user_agent)]

    def _must_confirm(self, found: list[History]) -> bool:
        rules = self._agent.settings.privacy
        return rules.check_history and bool(found or rules.confirm_with)

    def _read(self, found: list[History]) -> list[Snapshot]:
        # Read twice as far back, because the view itself may have begun hours ago.
        since = self._agent.now() - 2 * VISIT_COUNTS_FOR_SECONDS
        return [self._reader.read(each, since) for each in found]

    def _forget(self, forgotten: Forgotten) -> None:
        with self._lock:
            for view in list(self._views):
                if forgotten.covers(view.url, view.at):
                    self._views.remove(view)
