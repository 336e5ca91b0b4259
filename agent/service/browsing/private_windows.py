"""Keeps what is read in private windows out of the profile.

HTTP carries no sign of a private window, but a browser leaves its pages out of the history. So
where the user asks for it, and while the Firefox that we started is open, a view counts only once
a history shows it. Until then it waits in memory, and nothing of it is written anywhere.
"""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from agent.addresses import key_of, stripped
from agent.desktop import browsers, firefox
from agent.errors import Failure
from agent.importers.browsers import profiles_under
from agent.observation import Observation
from agent.service.agent import Agent

# Chromium writes its history about every ten seconds, and each look costs a copy of the file.
LOOKS_AFTER_SECONDS = (0, 15, 60)
# A tab opened in the morning and read in the evening has only the morning's visit.
VISIT_COUNTS_FOR_SECONDS = 12 * 3600
MOST_WAITING = 1000


def submit(agent: Agent, observation: Observation) -> None:
    """Learn a page that the proxy saw, unless it was read in a private window. Blocks."""
    unless_private(
        agent, observation.url, observation.at, lambda: agent.learner.learn([observation])
    )


def unless_private(agent: Agent, url: str, at: float, action: Callable[[], object]) -> None:
    """Run `action`, now or later, if `url` was opened at `at` in an ordinary window."""
    our_firefox = browsers.FIREFOX.profile(agent.home)
    if agent.settings.privacy.confirm_with or firefox.was_open(our_firefox, at):
        looks = [agent.now() + delay for delay in LOOKS_AFTER_SECONDS]
        agent.part(Unconfirmed).views.append(_View(_key(url), at, action, looks))
    else:
        action()


def confirm(agent: Agent) -> None:
    agent.part(Unconfirmed).settle()


def history_shows(agent: Agent, url: str) -> bool:
    """Whether a view of this address would be confirmed now."""
    last_visits, problem = _last_visits(agent, agent.now() - VISIT_COUNTS_FOR_SECONDS)
    if problem:
        raise problem
    return _key(url) in last_visits


@dataclass(eq=False)
class _View:
    key: str
    at: float
    action: Callable[[], object]
    looks: list[float]


class Unconfirmed:
    """The views that no history has shown yet."""

    def __init__(self, agent: Agent) -> None:
        self.views: deque[_View] = deque(maxlen=MOST_WAITING)
        self._dropped: set[int] = set()
        self._agent = agent
        self._settling = threading.Lock()

    @property
    def pages(self) -> int:
        """How many pages are waiting or were given up as private."""
        return len(self._dropped | {hash(view.key) for view in list(self.views)})

    def settle(self, *, at_once: bool = False) -> None:
        with self._settling:
            now = self._agent.now()
            if not any(at_once or view.looks[0] <= now for view in list(self.views)):
                return
            views = [self.views.popleft() for _ in range(len(self.views))]
            since = min(view.at for view in views) - VISIT_COUNTS_FOR_SECONDS
            last_visits, problem = _last_visits(self._agent, since)
            confirmed = []
            for view in views:
                view.looks = [look for look in view.looks if look > now]
                if last_visits.get(view.key, 0) >= view.at - VISIT_COUNTS_FOR_SECONDS:
                    confirmed.append(view)
                elif view.looks:
                    self.views.append(view)
                else:
                    self._dropped.add(hash(view.key))
            for view in confirmed:
                view.action()
            if problem:
                raise problem

    async def aclose(self) -> None:
        with suppress(Failure):
            await asyncio.to_thread(self.settle, at_once=True)


def _last_visits(agent: Agent, since: float) -> tuple[dict[str, float], Failure | None]:
    """One history that cannot be read does not keep the others from confirming."""
    from agent.importers.registry import recent_visits

    ours = [browser.profile(agent.home) for browser in browsers.BROWSERS]
    chosen = [Path(folder).expanduser() for folder in agent.settings.privacy.confirm_with]
    visits, problem = [], None
    for folder in ours + chosen:
        for profile in profiles_under(folder, folder.name):
            try:
                visits += recent_visits(profile, since)
            except Failure as failure:
                problem = failure
    return dict(sorted((_key(visit.url), visit.at or 0) for visit in visits)), problem


def _key(url: str) -> str:
    return key_of(stripped(url))
