"""The operations and the job of the rules for sites."""

from functools import partial

from agent.core import sites
from agent.core.agent import Agent
from agent.core.jobs import Job
from agent.core.operations import Operation, bind
from agent.features.sites import lists, subscriptions


class SitesService:
    def __init__(self, agent: Agent) -> None:
        self.rules = Operation(bind(sites.rules, agent.store))
        self.set_rule = Operation(bind(sites.set_rule, agent.store))
        self.check_never = Operation(bind(sites.check_never, agent))
        self.check = Operation(bind(lists.check, agent.store))
        self.export = Operation(bind(lists.export, agent.store))
        self.lists = Operation(bind(lists.overview, agent.store))
        self.show_list = Operation(bind(lists.show, agent.store))
        self.import_file = Operation(bind(lists.import_file, agent))
        self.remove_list = Operation(bind(lists.remove, agent.store))
        self.subscribe = Operation(bind(subscriptions.subscribe, agent))
        self.update = Operation(bind(subscriptions.update, agent))
        self.jobs: list[Job] = [(600, partial(subscriptions.update, agent, only_due=True))]
