"""A page's learning status and text, for the badge and its window."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from agent.base import privacy
from agent.base.addresses import key_of
from agent.base.errors import Failure
from agent.base.observation import SEEN_DAYS
from agent.core import recall
from agent.core.agent import Agent
from agent.core.rendering import pause_notice
from agent.features.browsing.private_windows import Unconfirmed
from agent.features.browsing.view import Version, View
from agent.features.browsing.views import LINK_LIST, Views, why_ignored
from agent.text.document import Document
from profile_store import experiences
from profile_store.records import Experience

type State = Literal["watching", "seen", "learned", "ignored", "paused"]


@dataclass(frozen=True)
class PageStatus:
    state: State
    explanation: str
    experience: Experience | None = None
    can_be_allowed: bool = False  # Whether adding the site to `privacy.always` would help.


def status_of(agent: Agent, unconfirmed: Unconfirmed, url: str, view: View | None) -> PageStatus:
    key = key_of(url)
    with agent.store.reading() as db:
        known = experiences.by_key(db, [key]).get(key)
    if notice := pause_notice(agent.home):
        return PageStatus("paused", notice, known)
    if known and known.rating < 0:
        return PageStatus("ignored", "You asked for less like this page.", known)
    if known and not known.seen_only:
        return PageStatus("learned", f"Learned: {known.reason or 'read earlier'}.", known)
    if reason := why_ignored(agent, url):
        is_built_in = reason == privacy.exclusion(url, agent.settings.privacy) != privacy.EXCLUDED
        return PageStatus("ignored", f"Not learned: {reason}.", can_be_allowed=is_built_in)
    if view and view.began_in_pause:
        return PageStatus("ignored", "Not learned: it was opened during a pause. Reload it.")
    if view and view.is_forgotten:
        return PageStatus("ignored", "Not learned: you chose to forget it.")
    if view and (refusal := view.refusal):
        explanation = f"Not learned: {refusal}."
        return PageStatus("ignored", explanation, can_be_allowed=refusal.can_be_allowed)
    is_read = view and view.submitted and not view.submitted.seen_only
    if known and not is_read:
        return PageStatus("seen", _seen_explanation(known, view), known)
    if view and view.submitted and not view.by_extension:
        if problem := unconfirmed.problem_for(view.user_agent):
            return PageStatus("ignored", f"Not learned: {problem}")
        return PageStatus(
            "watching",
            f"{'Read' if is_read else 'Seen'}. It is kept if the browser’s history shows it: "
            "never in a private window.",
        )
    if view and view.is_link_list:
        state: State = "watching" if agent.settings.privacy.keep_seen else "ignored"
        return PageStatus(state, f"Not learned: {LINK_LIST}.")
    return PageStatus("watching", "Not learned yet. It will be if you read on.")


def _seen_explanation(page: Experience, view: View | None) -> str:
    kept = "as long as it has your note" if page.note else f"for {SEEN_DAYS} days"
    outlook = "It teaches nothing unless you read on"
    if view and view.is_link_list:
        outlook = f"It teaches nothing, being {LINK_LIST}"
    return f"Kept only as seen: you can search for it {kept}. {outlook}."


async def view_of(agent: Agent, views: Views, url: str) -> View | None:
    """Return the page's latest view, parsing the served text if the view has none yet."""
    view, served = views.latest(url), views.served.get(url)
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
