"""Keeping the profile complete: fetching the model, and studying what waits."""

import logging

from agent.errors import Failure
from agent.service.agent import Agent
from agent.service.learner import Progress
from agent.text import model

log = logging.getLogger(__name__)


def fetch_model(agent: Agent) -> None:
    """Download the model if it is missing. Words alone rank until that works."""
    if not model.is_ready(agent.settings.profile):
        try:
            model.download(agent.settings.profile)
        except Failure as failure:
            log.warning("%s", failure)


def study(agent: Agent, progress: Progress | None = None) -> None:
    agent.learner.study(progress)
