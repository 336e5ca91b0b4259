"""The browsing feature's long-lived parts and its job."""

from agent.core.agent import Agent
from agent.core.jobs import Job
from agent.features.browsing.marks import Marks
from agent.features.browsing.private_windows import Unconfirmed
from agent.features.browsing.served import ServedDocuments
from agent.features.browsing.views import Views


class BrowsingService:
    def __init__(self, agent: Agent) -> None:
        self.unconfirmed = Unconfirmed(agent)
        self.views = Views(agent, ServedDocuments(agent), self.unconfirmed)
        self.marks = Marks(agent, self.views, self.unconfirmed)
        self.jobs: list[Job] = [(5, self.unconfirmed.settle)]
