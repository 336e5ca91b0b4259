"""The pages of "Your reading": the timeline, its search, and the reader."""

import asyncio
import math
from typing import Any
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from agent.base.errors import BadUsage
from agent.core import recall
from agent.core.agent import Agent
from agent.core.rendering import agent_of, back, render
from agent.core.topic_choices import topic_choices, topic_named
from agent.features.reading import history, stored_pages, timeline
from agent.features.reading.related import related_reading
from agent.features.reading.typesetting import Highlighter, blocks
from agent.text.query import parse
from agent.text.terms import language_of
from profile_store import experiences

MATCHES = 50


def show_reading(request: Request) -> Response:
    agent, params = agent_of(request), request.query_params
    text, context = params.get("q", ""), dict[str, Any]()
    try:
        topic_id = topic_named(agent.learner, params["topic"]) if params.get("topic") else None
        context["topic_id"] = topic_id
        if text.strip():
            context |= _matches(agent, text, topic_id, params.get("dates") == "off")
        else:
            context |= _timeline(agent, params.get("before", ""), topic_id)
    except BadUsage as error:
        context["problem"] = str(error)
    return render(
        request,
        "reading/reading.html",
        400 if "problem" in context else 200,
        text=text,
        topics=topic_choices(agent.learner),
        link=lambda **changes: _address("/reading", **{**params, **changes}),
        reader=lambda url, words="": _address("/reading/page", url=url, q=words),
        **context,
    )


def _matches(agent: Agent, text: str, topic_id: int | None, plain_time: bool) -> dict[str, Any]:
    found = history.find(agent, parse(text), MATCHES, topic_id, plain_time)
    words = found.time.rest if found.time else text
    return vars(found) | {
        "is_cut": len(found.pages) == MATCHES,
        "words": words,
        "marked": Highlighter(
            history.matcher_for(agent, words), agent.settings.profile.languages[0]
        ),
    }


def _timeline(agent: Agent, before: str, topic_id: int | None) -> dict[str, Any]:
    try:
        until = float(before or math.inf)
    except ValueError:
        raise BadUsage("`before` must be a time in seconds.") from None
    with agent.learner.reading() as profile:
        branch = profile.hierarchy.branch(topic_id) if topic_id else []
    with agent.store.reading() as db:
        sittings, earlier = timeline.sittings(db, until, branch)
    return {"sittings": sittings, "earlier": earlier}


def show_page(request: Request) -> Response:
    agent, text = agent_of(request), request.query_params.get("q", "")
    with agent.store.reading() as db:
        page = stored_pages.stored(db, request.query_params.get("url", ""))
        document = recall.documents(db, [page])[page]
        visits = sorted(experiences.visits_to(db, [page.id]), key=lambda visit: -visit.at)
    language = language_of(document, agent.settings.profile.languages)
    marked = Highlighter(history.matcher_for(agent, text), language)
    return render(
        request,
        "reading/page.html",
        page=page,
        text=text,
        blocks=list(blocks(document.text, marked)),
        visits=visits,
        related=related_reading(agent, document),
        reader=lambda url: _address("/reading/page", url=url),
        longest_note=stored_pages.LONGEST_NOTE,
    )


async def save_note(request: Request) -> Response:
    form = await request.form()
    url, note = (str(form.get(name, "")) for name in ("url", "note"))
    store = agent_of(request).store
    return back(request, await asyncio.to_thread(stored_pages.set_note, store, url, note))


def _address(path: str, /, **params: object) -> str:
    return f"{path}?{urlencode({name: value for name, value in params.items() if value})}"


routes: list[BaseRoute] = [
    Route("/reading", show_reading),
    Route("/reading/page", show_page),
    Route("/reading/note", save_note, methods=["POST"]),
]
