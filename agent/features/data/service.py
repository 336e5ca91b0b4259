"""The data feature's operations and jobs."""

from agent.core.agent import Agent
from agent.core.jobs import Job
from agent.core.operations import Operation, bind
from agent.features.data import forget


class DataService:
    def __init__(self, agent: Agent) -> None:
        self.forget = Operation(bind(forget.forget, agent))
        self.allow_again = Operation(bind(forget.allow_again, agent.store))
        self.purge_excluded = Operation(bind(forget.purge_excluded, agent))
        self.finish_erasing = Operation(bind(forget.finish_erasing, agent))
        self.jobs: list[Job] = [(2, self.purge_excluded), (60, self.finish_erasing)]
