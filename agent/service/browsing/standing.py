"""What the agent has of a page, for the badge and its window."""

from dataclasses import dataclass
from typing import Literal

from agent.addresses import key_of
from agent.privacy import exclusion
from agent.service import recall
from agent.service.agent import Agent
from agent.service.browsing.served import ServedDocuments
from agent.service.browsing.views import View, Views, why_ignored
from agent.text.document import Document
from profile_store import experiences
from profile_store.records import Experience


@dataclass(frozen=True)
class Standing:
    state: Literal["watching", "learned", "ignored"]
    explanation: str
    experience: Experience | None


def standing(agent: Agent, url: str, view: View | None) -> Standing:
    key = key_of(url)
    with agent.store.reading() as db:
        known = experiences.by_key(db, [key]).get(key)
    if known and known.rating < 0:
        return Standing("ignored", "You asked for less like this page.", known)
    if known:
        return Standing("learned", f"Learned: {known.reason or 'read earlier'}.", known)
    if reason := why_ignored(agent, url) or (view and view.private):
        return Standing("ignored", f"Not learned: {reason}.", None)
    if view and view.submitted:
        return Standing(
            "watching", "Read, but not kept: forgotten, or not yet in the history.", None
        )
    return Standing("watching", "Not learned yet. It will be if you read on.", None)


def text_of(agent: Agent, url: str) -> Document | None:
    """The page's text, from the freshest source that has it, unless it may not be learned."""
    view, served = agent.part(Views).latest(url), agent.part(ServedDocuments).get(url)
    if exclusion(url, agent.settings.privacy) or (view and view.private):
        return None
    if page := (view and view.page) or (served and served.read()):
        return None if page.private else page.document
    with agent.store.reading() as db:
        return recall.document_at(db, url)
