"""The search feature's long-lived parts, and its operations."""

from agent.core.agent import Agent
from agent.core.operations import Operation, bind
from agent.features.search.clicks import ClickTracker
from agent.features.search.engine_pool import Engines
from agent.features.search.search import search


class SearchService:
    def __init__(self, agent: Agent) -> None:
        self.engines = Engines(agent)
        self.tracker = ClickTracker(agent)
        self.search = Operation(bind(search, agent, self.engines), needs_model=True)
