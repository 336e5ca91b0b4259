"""What the user does to a page through the extension. No answer holds anything that was stored."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from agent.base.errors import Failure
from agent.base.observation import Observation
from agent.core import feedback
from agent.core.agent import Agent
from agent.features.browsing.api import Views, text_of, why_ignored
from agent.features.importing.api import Bookmark, newest_first
from agent.features.reading.api import set_note, stored
from agent.text.document import Document


class Action(BaseModel, frozen=True):
    url: str
    age: Annotated[float, Field(ge=0, le=1e8)] = 0  # Seconds that it waited for the service.


class Bookmarked(Action, frozen=True):
    title: str = ""
    folder: Annotated[tuple[str, ...], Field(max_length=32)] = ()


class Passage(Action, frozen=True):
    text: Annotated[str, Field(pattern=r"\S")]


class Rating(Action, frozen=True):
    rating: Literal[1, -1]


def bookmark(agent: Agent, views: Views, action: Bookmarked) -> str:
    """Learn a new bookmark as an import would, but with the page's text if that is known."""
    at = _admitted(agent, views, action)
    (seen,) = newest_first([Bookmark(action.url, action.title, at, action.folder)], agent.now())
    if not isinstance(seen, Observation):
        raise Failure(f"Not learned: it {seen}.")
    if (view := views.latest(action.url)) and view.best:
        page = view.best.page.document
        seen = replace(seen, text=page.text, emphasis=page.emphasis, language=page.language)
    agent.learner.learn([seen])
    return "Learned: bookmarked."


def save_passage(agent: Agent, views: Views, action: Passage) -> str:
    """Add a quotation to the page's note. Whoever keeps a passage has read the page."""
    at = _admitted(agent, views, action)
    page = _text(agent, views, action)
    agent.learner.learn([page.observed(at, reason="saved a passage")])
    quotation = f"“{action.text.strip()}”"
    with agent.store.reading() as db:
        note = stored(db, action.url).note
    if quotation not in note:
        set_note(agent.store, action.url, f"{note}\n\n{quotation}".lstrip())
    return "The passage is saved as a note on this page."


def rate(agent: Agent, views: Views, action: Rating) -> str:
    feedback.rate(agent, _text(agent, views, action), action.rating)
    return f"You will see {'more' if action.rating > 0 else 'less'} like this."


def _admitted(agent: Agent, views: Views, action: Action) -> float:
    """When the action took place. Raises if the page, or that time, is not to be learned from."""
    at, view = agent.now() - action.age, views.latest(action.url)
    reason = why_ignored(agent, action.url) or (view and view.refusal)
    if reason or agent.home.paused_until > at:
        raise Failure(f"Nothing is kept of this page: {reason or 'learning was paused'}.")
    return at


def _text(agent: Agent, views: Views, action: Action) -> Document:
    if page := text_of(agent, action.url, views.latest(action.url)):
        return page
    raise Failure("The agent has no text of this page. Wait a few seconds, or reload it.")
