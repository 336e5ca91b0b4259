"""Choosing what "Did you mean" offers."""

from collections.abc import Sequence

from agent.core.agent import Agent
from agent.features.search.engines.contract import Kind
from agent.features.search.merging import Answer
from agent.features.search.results import Search


def correction_of(agent: Agent, search: Search, answers: Sequence[Answer]) -> str:
    """An engine's own correction, a general engine's first. Blocks."""
    by_trust = sorted(answers, key=lambda answer: answer.engine.kind is not Kind.GENERAL)
    return next(filter(None, (answer.listing.correction for answer in by_trust)), "")
