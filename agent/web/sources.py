"""The page of the newspaper's sources, and the forms that follow a topic or give it quiet hours."""

import asyncio

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from agent.errors import BadUsage
from agent.service.suggesting import newspaper, quiet_hours, sources
from agent.web.rendering import agent_of, back, render


def show(request: Request) -> Response:
    agent = agent_of(request)
    return render(request, "sources.html", atom=newspaper.feed_url(agent), **sources.listed(agent))


async def add(request: Request) -> Response:
    address = str((await request.form()).get("address", ""))
    return back(request, await sources.add(agent_of(request), address))


def remove(request: Request) -> Response:
    return back(request, sources.remove(agent_of(request), request.path_params["source_id"]))


def check(request: Request) -> Response:
    sources.make_due(agent_of(request))
    return back(request, "Every source will be checked in a moment.")


async def answer(request: Request) -> Response:
    form = await request.form()
    site = str(form.get("site", ""))
    return back(request, await sources.answer(agent_of(request), site, accept="accept" in form))


async def follow(request: Request) -> Response:
    query, topic_id = str((await request.form()).get("query", "")), request.path_params["topic_id"]
    return back(request, await sources.follow(agent_of(request), topic_id, query))


async def quieten(request: Request) -> Response:
    form = await request.form()
    try:
        hours = [int(str(form.get(name))) for name in ("start", "end")]
    except ValueError as error:
        raise BadUsage("Choose the hours at which the quiet begins and ends.") from error
    agent, topic_id = agent_of(request), request.path_params["topic_id"]
    notice = await asyncio.to_thread(
        quiet_hours.mute, agent, topic_id, hours[0], hours[1], "workdays_only" in form
    )
    return back(request, notice)


def end_quiet(request: Request) -> Response:
    return back(request, quiet_hours.unmute(agent_of(request), request.path_params["topic_id"]))


routes: list[BaseRoute] = [
    Route("/sources", show),
    Route("/sources", add, methods=["POST"]),
    Route("/sources/check", check, methods=["POST"]),
    Route("/sources/offer", answer, methods=["POST"]),
    Route("/sources/{source_id:int}/remove", remove, methods=["POST"]),
    Route("/sources/follow/{topic_id:int}", follow, methods=["POST"]),
    Route("/sources/quiet/{topic_id:int}", quieten, methods=["POST"]),
    Route("/sources/quiet/{topic_id:int}/end", end_quiet, methods=["POST"]),
]
