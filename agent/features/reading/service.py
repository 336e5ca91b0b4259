"""The reading feature's operations."""

from agent.core.agent import Agent
from agent.core.operations import Operation, bind
from agent.features.reading import history, stored_pages


class ReadingService:
    def __init__(self, agent: Agent) -> None:
        self.search = Operation(bind(history.search, agent))
        self.show = Operation(bind(stored_pages.show, agent.store))
