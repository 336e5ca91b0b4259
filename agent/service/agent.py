"""One user's agent: the parts that every surface shares."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from agent import config
from agent.home import Home
from agent.locks import Level, OrderedLock, in_order
from agent.service.forget_listeners import ForgetListeners
from agent.service.learner import Learner
from agent.text.description import Describer
from agent.worker import Worker
from profile_store.database import Connection, Store


class _OrderedStore(Store):
    """Puts the store's lock for writers into the agent's lock order."""

    @contextmanager
    def alone(self) -> Iterator[Connection]:
        with in_order(Level.STORE_WRITER), super().alone() as db:
            yield db


class Agent:
    def __init__(
        self,
        home: Home,
        *,
        describer: Describer | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        """Open a home. The evaluator, which opens many, shares a describer and stops the clock."""
        self.home = home
        self.now = clock
        self.live_settings = config.LiveSettings(home)
        self.store: Store = _OrderedStore(home.database)
        self.on_forget = ForgetListeners()
        self.learner = Learner(self)
        self.worker = Worker()
        self.closing = threading.Event()
        self._lock = OrderedLock(Level.AGENT)
        self._parts: dict[object, Any] = {}
        self._described_with = self.settings.profile
        self._describer = describer or Describer(self._described_with)

    @property
    def settings(self) -> config.Settings:
        return self.live_settings.current

    @property
    def describer(self) -> Describer:
        with self._lock.held():
            if self.settings.profile != self._described_with:
                self.renew_describer()
            return self._describer

    def renew_describer(self) -> None:
        """Take up the model that the settings name, now that it has changed or has arrived."""
        with self._lock.held():
            self._described_with = self.settings.profile
            self._describer = Describer(self._described_with)

    def part[T](self, kind: Callable[["Agent"], T]) -> T:
        """The agent's one instance of a long-lived part, made when it is first needed."""
        with self._lock.held():
            if kind not in self._parts:
                self._parts[kind] = kind(self)
            part: T = self._parts[kind]
            return part

    async def aclose(self) -> None:
        for part in reversed(list(self._parts.values())):
            if close := getattr(part, "aclose", None):
                await close()
        self.closing.set()
        self.worker.close()
        self.store.close()
