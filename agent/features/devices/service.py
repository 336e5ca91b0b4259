"""The long-lived parts and the operations of devices."""

from agent.core.agent import Agent
from agent.core.operations import Operation
from agent.features.devices.registry import Registry


class DevicesService:
    def __init__(self, agent: Agent) -> None:
        self.registry = Registry(agent)
        self.listed = Operation(self.registry.listed)
        self.add = Operation(self.registry.add)
        self.remove = Operation(self.registry.remove)
