"""The service's one fetcher, kept in step with the network settings."""

from agent.base.config import LiveSettings
from agent.base.fetch import Fetcher
from agent.core.robots import RobotsPolicy


class Outbound:
    def __init__(self, settings: LiveSettings) -> None:
        self._settings = settings
        self.robots = RobotsPolicy(lambda: self.fetcher)
        # Fetchers for earlier settings stay open, since they may have requests under way.
        self._fetchers: dict[tuple[str, str], Fetcher] = {}

    @property
    def fetcher(self) -> Fetcher:
        network = self._settings.current.network
        route = (network.upstream_proxy, network.ca_file)
        if route not in self._fetchers:
            self._fetchers[route] = Fetcher(*route)
        return self._fetchers[route]

    async def aclose(self) -> None:
        for fetcher in self._fetchers.values():
            await fetcher.aclose()
