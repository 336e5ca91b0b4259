"""What the agent has of a page, for the badge and its window."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from agent import privacy
from agent.addresses import key_of
from agent.errors import Failure
from agent.service import recall
from agent.service.agent import Agent
from agent.service.browsing import private_windows
from agent.service.browsing.served import ServedDocuments
from agent.service.browsing.view import Version, View
from agent.service.browsing.views import Views, why_ignored
from agent.text.document import Document
from profile_store import experiences
from profile_store.records import Experience


@dataclass(frozen=True)
class Standing:
    state: Literal["watching", "learned", "ignored"]
    explanation: str
    experience: Experience | None = None
    can_be_allowed: bool = False  # Whether adding the site to `privacy.always` would help.


def standing(agent: Agent, url: str, view: View | None) -> Standing:
    key = key_of(url)
    with agent.store.reading() as db:
        known = experiences.by_key(db, [key]).get(key)
    if known and known.rating < 0:
        return Standing("ignored", "You asked for less like this page.", known)
    if known:
        return Standing("learned", f"Learned: {known.reason or 'read earlier'}.", known)
    if reason := why_ignored(agent, url):
        is_built_in = reason == privacy.exclusion(url, agent.settings.privacy) != privacy.EXCLUDED
        return Standing("ignored", f"Not learned: {reason}.", can_be_allowed=is_built_in)
    if view and view.is_forgotten:
        return Standing("ignored", "Not learned: you chose to forget it.")
    if view and (refusal := view.refusal):
        explanation = f"Not learned: {refusal}."
        return Standing("ignored", explanation, can_be_allowed=refusal.can_be_allowed)
    if view and view.submitted:
        if problem := private_windows.problem_for(agent, view.user_agent):
            return Standing("ignored", f"Not learned: {problem}")
        return Standing(
            "watching",
            "Read. It is kept if the browser’s history shows it: never in a private window.",
        )
    return Standing("watching", "Not learned yet. It will be if you read on.")


async def view_of(agent: Agent, url: str) -> View | None:
    """The page's latest view, with the served text even if it was too short to be given one."""
    view, served = agent.part(Views).latest(url), agent.part(ServedDocuments).get(url)
    if not served or (view and (view.served or view.rendered or view.is_forgotten)):
        return view
    is_allowed = privacy.is_allowed(url, agent.settings.privacy)
    view = view or View(url, agent.now(), is_allowed=is_allowed)
    with suppress(Failure):
        page = await asyncio.wrap_future(served.parse(agent.worker))
        return replace(view, served=Version.of(page, served.access))
    return view


def text_of(agent: Agent, url: str, view: View | None) -> Document | None:
    """The page's text, from the freshest source that has it, unless it may not be learned."""
    if privacy.exclusion(url, agent.settings.privacy) or (view and view.refusal):
        return None
    if view and view.best:
        return view.best.page.document
    with agent.store.reading() as db:
        return recall.document_at(db, url)
