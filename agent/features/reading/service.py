"""The reading feature's operations."""

from agent.core.agent import Agent
from agent.core.operations import Operation, bind
from agent.features.reading import history


class ReadingService:
    def __init__(self, agent: Agent) -> None:
        self.search = Operation(bind(history.search, agent))
