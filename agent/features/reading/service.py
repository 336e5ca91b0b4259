"""The reading feature's operations and jobs."""

from functools import partial

from agent.core.agent import Agent
from agent.core.jobs import Job
from agent.core.operations import Operation, bind
from agent.features.reading import history, indexing, stored_pages


class ReadingService:
    def __init__(self, agent: Agent) -> None:
        self.search = Operation(bind(history.search, agent))
        self.show = Operation(bind(stored_pages.show, agent.store))
        self.index_some = partial(indexing.index_waiting, agent, indexing.IN_A_COMMAND)
        self.jobs: list[Job] = [(5, bind(indexing.index_waiting, agent))]
