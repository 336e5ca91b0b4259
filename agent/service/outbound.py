"""The service's one fetcher, kept in step with the network settings."""

from agent.fetch import Fetcher
from agent.service.agent import Agent


class Outbound:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        # One that the settings have left behind stays open: it may have requests under way.
        self._fetchers: dict[tuple[str, str], Fetcher] = {}

    @property
    def fetcher(self) -> Fetcher:
        network = self._agent.settings.network
        route = (network.upstream_proxy, network.ca_file)
        if route not in self._fetchers:
            self._fetchers[route] = Fetcher(*route)
        return self._fetchers[route]

    async def aclose(self) -> None:
        for fetcher in self._fetchers.values():
            await fetcher.aclose()
