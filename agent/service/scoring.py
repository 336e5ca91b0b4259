"""The one scorer: searches, link marks, the newspaper and the evaluator all come here."""

from collections.abc import Sequence

from agent.profile.relevance import Ranking, Surface, rank
from agent.service.agent import Agent
from agent.text.description import Description
from agent.text.document import Document


def judge(
    agent: Agent,
    documents: Sequence[Document],
    surface: Surface,
    query: str = "",
    topic_id: int | None = None,
    descriptions: Sequence[Description] | None = None,
) -> Ranking:
    """Judges documents by the profile, or by one topic of it. Blocks, and changes nothing."""
    if descriptions is None:
        descriptions = agent.describer.describe(documents)
    with agent.learner.reading() as profile:
        return rank(profile.cases, descriptions, surface)
