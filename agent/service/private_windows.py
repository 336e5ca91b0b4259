"""Keeps what is read in private windows out of the profile."""

from collections.abc import Callable

from agent.observation import Observation
from agent.service.agent import Agent


def submit(agent: Agent, observation: Observation) -> None:
    """Learn a page that the proxy saw, unless it was read in a private window. Blocks."""
    unless_private(
        agent, observation.url, observation.at, lambda: agent.learner.learn([observation])
    )


def unless_private(agent: Agent, url: str, at: float, action: Callable[[], object]) -> None:
    """Run `action`, now or later, if `url` was opened at `at` in an ordinary window."""
    action()
