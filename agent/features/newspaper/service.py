"""The newspaper's long-lived parts, its operations and its jobs."""

from agent.core.agent import Agent
from agent.core.jobs import Job
from agent.core.operations import Operation, bind
from agent.features.newspaper import (
    editions,
    followed_queries,
    look_ahead,
    quiet_hours,
    sources,
    unread,
)
from agent.features.newspaper.intake import Intake
from agent.features.newspaper.polling import Poller
from agent.features.search.api import Engines


class NewspaperService:
    def __init__(self, agent: Agent, engines: Engines) -> None:
        self.intake = Intake(agent)
        self.poller = poller = Poller(agent, engines, self.intake)
        self.explorer = look_ahead.Explorer(agent)
        self.jobs: list[Job] = [(2, self.explorer.keep_ahead), (15, poller.refresh)]
        agent.on_learn.add(bind(sources.remember_feed, agent.store))

        self.suggest = Operation(bind(editions.suggest, agent, poller), needs_model=True)
        self.rate = Operation(bind(editions.rate, agent, self.intake), needs_model=True)
        self.feed_url = Operation(bind(editions.feed_url, agent))
        self.sources = Operation(bind(sources.listed, agent.store))
        self.remove = Operation(bind(sources.remove, agent.store))
        self.add = Operation(bind(sources.add, agent, poller), needs_model=True)
        self.follow = Operation(bind(sources.follow, agent, poller), needs_model=True)
        self.answer = Operation(bind(sources.answer, agent.store, poller), needs_model=True)
        self.check = Operation(bind(sources.check, agent.store, poller), needs_model=True)
        self.unread = Operation(bind(unread.listed, agent.store))
        self.mark = Operation(bind(unread.mark, agent.store))
        self.mark_all = Operation(bind(unread.mark_all, agent.store))
        self.queries = Operation(bind(followed_queries.listed, agent))
        self.fix = Operation(bind(followed_queries.fix, agent))
        self.veto = Operation(bind(followed_queries.veto, agent))
        self.release = Operation(bind(followed_queries.release, agent))
        self.mute = Operation(bind(quiet_hours.mute, agent))
        self.unmute = Operation(bind(quiet_hours.unmute, agent))
        self.explore = Operation(bind(look_ahead.explore, self.explorer), needs_model=True)
