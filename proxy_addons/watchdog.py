"""Starts the service again after it was killed. The service does the same for the proxy."""

from agent.base import processes
from agent.base.home import Home


class Watchdog:
    def __init__(self, home: Home) -> None:
        service = processes.service(home)
        self._keeper = processes.Supervisor(service, lambda: service.was_killed)

    def running(self) -> None:
        self._keeper.start()

    def done(self) -> None:
        self._keeper.stop()
