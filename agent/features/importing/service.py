"""The importing feature's long-lived parts, its operations and its jobs."""

from agent.base import scratch
from agent.core.agent import Agent
from agent.core.jobs import Job
from agent.core.operations import Operation, bind
from agent.features.importing import imports
from agent.features.importing.background_import import BackgroundImport
from agent.features.importing.bookmark_watch import BookmarkWatch


class ImportingService:
    def __init__(self, agent: Agent) -> None:
        self.background_import = BackgroundImport(agent)
        self.bookmark_watch = BookmarkWatch(agent)
        self.jobs: list[Job] = [(30, self.bookmark_watch.poll), (3600, scratch.sweep)]
        self.run = Operation(bind(imports.run, agent), needs_model=True)
        self.add_interests = Operation(bind(imports.add_interests, agent), needs_model=True)
