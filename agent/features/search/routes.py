"""The search page's routes, and the search API."""

import asyncio
import re
from typing import Any
from urllib.parse import urlencode

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Route

from agent.base import config
from agent.base.errors import BadUsage
from agent.core import feedback, sites
from agent.core.operations import bind
from agent.core.rendering import agent_of, back, render, templates
from agent.core.topic_choices import topic_choices
from agent.features.search import bang_routes, completion, engine_pool, page, search, shortcuts
from agent.features.search.clicks import ClickTracker
from agent.features.search.engine_pool import Engines
from agent.features.search.engines.registry import engine_named
from agent.text.document import Document
from agent.text.query import one_line

NO_PROFILE = "off"  # in place of a topic


async def show_search(engines: Engines, tracker: ClickTracker, request: Request) -> Response:
    agent, params = agent_of(request), request.query_params
    if params.get("in") == "read":
        return RedirectResponse(f"/reading?{request.url.query}")
    text = params.get("q", "")
    context: dict[str, Any] = {
        "text": text,
        "topics": await asyncio.to_thread(topic_choices, agent.learner),
        "routes": engine_pool.routes(agent.settings),
    }
    if not text.strip():
        return render(request, "search/start.html", rules=sites.rules(agent.store), **context)
    try:
        if address := shortcuts.redirect(text, agent.settings):
            return bang_routes.leave_for(request, address)
        if (words := shortcuts.for_reading(text)) is not None:
            return RedirectResponse(f"/reading?{urlencode({'q': words})}", 303)
        planned = await asyncio.to_thread(search.plan, agent, text, **_options(params))
    except BadUsage as error:
        context |= {"rules": sites.rules(agent.store), "problem": str(error)}
        return render(request, "search/start.html", 400, **context)
    view = page.PageHelpers(request, planned)
    context["routes"] = engine_pool.routes(agent.settings, planned.engine_names(agent.settings))
    response = StreamingResponse(
        page.stream(engines, tracker.new(), view, context), media_type="text/html"
    )
    if "notice" in request.cookies:
        response.delete_cookie("notice")
    return response


async def answer_api(engines: Engines, request: Request) -> Response:
    params = request.query_params
    found = await search.search(agent_of(request), engines, params.get("q", ""), **_options(params))
    return JSONResponse(found)


async def answer_suggest(request: Request) -> Response:
    typed = request.query_params.get("q", "")
    found = await asyncio.to_thread(completion.suggest, agent_of(request), typed)
    return JSONResponse([typed, found], media_type="application/x-suggestions+json")


async def note_click(tracker: ClickTracker, request: Request) -> Response:
    numbers = [
        int(each) for each in re.findall(r"\d{1,6}", request.query_params.get("results", ""))
    ]
    await asyncio.to_thread(tracker.click, request.path_params["page_id"], numbers)
    return Response(status_code=204)


async def rate_result(request: Request) -> Response:
    form = await request.form()
    document = Document(*(one_line(str(form.get(name, ""))) for name in ("url", "title", "text")))
    rating = -1 if form.get("rating") == "less" else 1
    return back(
        request, await asyncio.to_thread(feedback.rate, agent_of(request), document, rating)
    )


async def keep_threshold(request: Request) -> Response:
    threshold = (await request.form()).get("threshold", "")
    with_number = {"search.threshold": _number(float, "threshold", str(threshold))}
    settings = config.change(agent_of(request).home, with_number)
    return back(
        request, f"Every search now shows this much (threshold {settings.search.threshold:g})."
    )


async def add_engine(request: Request) -> Response:
    agent, name = agent_of(request), str((await request.form()).get("engine", ""))
    with config.locked(agent.home):
        in_use = dict.fromkeys([*agent.settings.engines_in_use, name])
        config.change(agent.home, {"search.engines": list(in_use)})
    return back(request, f"{engine_named(name).title} is now asked in every search.")


def describe_engine(request: Request) -> Response:
    """Anyone may ask, so the key for suggestions goes only to those who could have it anyway."""
    home = agent_of(request).home
    is_known = request.state.has_token or home.is_suggestion_key(
        request.query_params.get("key", "")
    )
    description = templates.get_template("search/opensearch.xml").render(
        base=request.base_url, key=home.suggestion_key if is_known else ""
    )
    return Response(description, media_type="application/opensearchdescription+xml")


def _options(params: QueryParams) -> dict[str, Any]:
    topic, threshold = params.get("topic", ""), params.get("threshold")
    return {
        "threshold": _number(float, "threshold", threshold) if threshold else None,
        "personal": topic != NO_PROFILE,
        "topic": "" if topic == NO_PROFILE else topic,
        "page": _number(int, "page", params.get("page") or "1"),
        "also": params.getlist("also"),
        "time": params.get("time", ""),
    }


def _number(kind: type[int | float], name: str, text: str) -> float:
    try:
        return kind(text)
    except ValueError:
        raise BadUsage(f"The {name} must be a number.") from None


def routes(engines: Engines, tracker: ClickTracker) -> list[BaseRoute]:
    return [
        Route("/search", bind(show_search, engines, tracker)),
        Route("/search/clicks/{page_id}", bind(note_click, tracker), methods=["POST"]),
        Route("/search/rate", rate_result, methods=["POST"]),
        Route("/search/threshold", keep_threshold, methods=["POST"]),
        Route("/search/engines", add_engine, methods=["POST"]),
        *bang_routes.routes,
        Route("/api/search", bind(answer_api, engines)),
        Route("/api/suggest", answer_suggest),
        Route("/opensearch.xml", describe_engine),
    ]
