"""The endpoints that receive the proxy's documents and the frames' calls."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict
from typing import Any
from urllib.parse import urlencode

from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from agent.base.errors import BadUsage
from agent.base.privacy import Access
from agent.core.agent import Agent
from agent.core.operations import bind
from agent.core.rendering import agent_of, ui_address
from agent.features.browsing import engine_pages
from agent.features.browsing.marks import Marks
from agent.features.browsing.page_status import status_of
from agent.features.browsing.private_windows import Unconfirmed
from agent.features.browsing.reports import Followed, Links, Message, Report, Results
from agent.features.browsing.result_pages import layout_to_rank
from agent.features.browsing.served import Served
from agent.features.browsing.service import BrowsingService
from agent.features.browsing.view import View
from agent.features.browsing.views import Views, why_ignored

VERDICT_SECONDS = 2

_awaiting_verdict = asyncio.Lock()


async def document(views: Views, request: Request) -> Response:
    headers = request.headers
    try:
        url, at = headers["X-Url"], float(headers["X-At"])
        access = Access(headers.get("X-Access", "unknown"))
    except (KeyError, ValueError) as error:
        raise BadUsage("A document needs its address in X-Url and its time in X-At.") from error
    await run_in_threadpool(
        views.arrived,
        Served(url, await request.body(), headers.get("Content-Type", ""), access),
        at,
        headers.get("User-Agent", ""),
        has_script=headers.get("X-Script") == "1",
        is_prefetch=headers.get("X-Prefetch") == "1",
    )
    return Response(status_code=204)


def restricted(views: Views, request: Request) -> Response:
    """The page at X-Url was sent a document or data that is for the user alone."""
    views.note_restricted(request.headers.get("X-Url", ""))
    return Response(status_code=204)


def greet(agent: Agent, message: Message) -> dict[str, Any]:
    """The page can read this answer, so it must depend on the settings and never the profile."""
    layout = layout_to_rank(agent, message.url)
    return {
        "hidden": not agent.settings.pages.badge,
        "layout": layout and layout.model_dump(exclude={"hosts", "paths"}),
    }


async def report(views: Views, unconfirmed: Unconfirmed, request: Request) -> Response:
    agent, message = agent_of(request), await _message(request, Report)
    view = await run_in_threadpool(views.report, message, request.headers.get("User-Agent", ""))
    # A tab may not report again, so its answer waits a moment for the verdict on its text. One
    # answer waits at a time, because each occupies one of the proxy's few connections to us.
    if view.parsing and not _awaiting_verdict.locked():
        async with _awaiting_verdict:
            await asyncio.wait([asyncio.wrap_future(view.parsing)], timeout=VERDICT_SECONDS)
        view = views.latest(message.url, message.view) or view
    window = f"{ui_address(request)}/page?{urlencode({'url': message.url})}"
    badge = await run_in_threadpool(_badge, agent, unconfirmed, message, view)
    return JSONResponse(badge | {"window": window})


def _badge(agent: Agent, unconfirmed: Unconfirmed, message: Report, view: View) -> dict[str, Any]:
    status = status_of(agent, unconfirmed, message.url, view)
    is_disliked = status.experience and status.experience.rating < 0
    return {
        "state": status.state,
        "explanation": status.explanation,
        "wants_text": view.wants_text and not (is_disliked or why_ignored(agent, message.url)),
    }


async def results(marks: Marks, request: Request) -> Response:
    agent, message = agent_of(request), await _message(request, Results)
    ranked = await run_in_threadpool(engine_pages.rank, agent, marks, message, ui_address(request))
    return JSONResponse(asdict(ranked) if ranked else None)


async def _message[M: Message](request: Request, kind: type[M]) -> M:
    try:
        return kind.model_validate_json(await request.body())
    except ValidationError as error:
        raise BadUsage(f"The message was refused: {error.errors()[0]['msg']}.") from error


def _call[M: Message](name: str, kind: type[M], answer: Callable[[M], object]) -> Route:
    async def endpoint(request: Request) -> Response:
        message = await _message(request, kind)
        return JSONResponse(await run_in_threadpool(answer, message))

    return Route(f"/bridge/{name}", endpoint, methods=["POST"])


def routes(agent: Agent, browsing: BrowsingService) -> list[BaseRoute]:
    views, marks = browsing.views, browsing.marks
    return [
        Route("/bridge/document", bind(document, views), methods=["POST"]),
        Route("/bridge/restricted", bind(restricted, views), methods=["POST"]),
        Route("/bridge/report", bind(report, views, browsing.unconfirmed), methods=["POST"]),
        _call("open", Message, bind(greet, agent)),
        _call("links", Links, lambda message: asdict(marks.verdicts(message))),
        _call("followed", Followed, marks.followed),
        Route("/bridge/results", bind(results, marks), methods=["POST"]),
    ]
