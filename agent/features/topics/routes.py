"""The profile pages: the tree, one topic, the pages in none, and the reasons for a score."""

import asyncio
from collections.abc import Mapping
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from agent.base.errors import BadUsage, Failure
from agent.core.agent import Agent
from agent.core.refused_forms import RefusedForm
from agent.core.rendering import agent_of, back, render
from agent.features.topics import editing, explaining, inspection, routines
from agent.features.topics.double_clicks import DoubleClicks
from agent.features.topics.treemap import treemap
from profile_store import topic_edits


def show_profile(request: Request) -> Response:
    return _render(request, "profile", treemap=treemap, **inspection.overview(agent_of(request)))


def show_topic(request: Request) -> Response:
    agent, topic_id = agent_of(request), request.path_params["id"]
    outline = inspection.outline(agent)
    if not any(each["id"] == topic_id for each in outline):
        return back(request, "That topic is gone: topics merge as you read more.", to="/profile")
    topic = inspection.detail(agent, topic_id, _page(request))
    routine = routines.routine(agent, topic_id)
    return _render(request, "topic", topic=topic, topics=outline, routine=routine)


def show_unsorted(request: Request) -> Response:
    agent = agent_of(request)
    listing = inspection.unsorted(agent.store, _page(request))
    return _render(request, "unsorted", listing=listing, topics=inspection.outline(agent))


def _render(request: Request, name: str, **context: Any) -> Response:
    """A page on which edits are made, and so can be undone."""
    with agent_of(request).store.reading() as db:
        last_edit = topic_edits.latest(db)
    return render(request, f"topics/{name}.html", last_edit=last_edit, **context)


async def explain(request: Request) -> Response:
    """Scoring an address may fetch it, so only a form can ask for that."""
    if request.method != "POST":
        return render(request, "topics/explain.html")
    subject = str((await request.form()).get("subject", ""))
    try:
        verdict = await explaining.explain(agent_of(request), subject)
    except Failure as error:
        refused = RefusedForm.of(request.url.path, await request.form(), error)
        return render(request, "topics/explain.html", 422, refused)
    return render(request, "topics/explain.html", subject=subject, verdict=verdict)


async def edit_topic(request: Request) -> Response:
    form, path = await request.form(), request.path_params
    done = await asyncio.to_thread(_edit, agent_of(request), path["id"], path["edit"], form)
    next_page = f"/profile/{done['topic']}" if done["topic"] else "/profile"
    return back(request, done["message"], to=next_page)


async def place_pages(request: Request) -> Response:
    form = await request.form()
    page_ids, topic_id = [_number(each) for each in form.getlist("page")], _topic(form)
    done = await asyncio.to_thread(
        editing.place_pages, agent_of(request).learner, page_ids, topic_id
    )
    return back(request, done["message"])


async def undo(request: Request) -> Response:
    edit_id = _number((await request.form()).get("edit"))
    done = await asyncio.to_thread(editing.undo, agent_of(request).learner, edit_id)
    return back(request, done["message"], to="/profile")


def rate_page(request: Request) -> Response:
    rating = {"more": 1, "less": -1}.get(request.path_params["rating"], 0)
    done = editing.rate_page(agent_of(request), request.path_params["id"], rating)
    return back(request, done["message"])


def _edit(agent: Agent, topic_id: int, edit: str, form: Mapping[str, Any]) -> editing.Done:
    match edit:
        case "rename":
            return editing.rename(agent.learner, topic_id, str(form.get("label", "")))
        case "move":
            return editing.move(agent.learner, topic_id, _topic(form))
        case "merge":
            return editing.merge(agent.learner, topic_id, _number(form.get("topic")))
        case "split":
            return editing.split(agent, topic_id)
        case "delete":
            return editing.delete(agent.learner, topic_id)
        case "pinned" | "muted" | "normal":
            return editing.weigh(agent.learner, topic_id, edit)
    raise HTTPException(404)


def _page(request: Request) -> int:
    return _number(request.query_params.get("page", 1))


def _topic(form: Mapping[str, Any]) -> int | None:
    return _number(form["topic"]) if form.get("topic") else None


def _number(value: object) -> int:
    try:
        return int(str(value))
    except ValueError as error:
        raise BadUsage("A topic or a page is chosen by its number.") from error


def routes() -> list[BaseRoute]:
    once = DoubleClicks().once
    return [
        Route("/profile", show_profile),
        Route("/profile/unsorted", show_unsorted),
        Route("/profile/explain", explain, methods=["GET", "POST"]),
        Route("/profile/undo", once(undo), methods=["POST"]),
        Route("/profile/pages/move", once(place_pages), methods=["POST"]),
        Route("/profile/pages/{id:int}/{rating}", once(rate_page), methods=["POST"]),
        Route("/profile/{id:int}", show_topic),
        Route("/profile/{id:int}/{edit}", once(edit_topic), methods=["POST"]),
    ]
