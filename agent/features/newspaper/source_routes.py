"""The page of the newspaper's sources, and the forms that follow a topic or give it quiet hours."""

import asyncio
from collections.abc import Callable

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from agent.base.errors import BadUsage
from agent.core.agent import Agent
from agent.core.operations import bind
from agent.core.rendering import agent_of, back, render
from agent.features.newspaper import editions, followed_queries, quiet_hours, sources
from agent.features.newspaper.polling import Poller


def show(request: Request) -> Response:
    agent = agent_of(request)
    return render(
        request,
        "newspaper/sources.html",
        atom=editions.feed_url(agent),
        **sources.listed(agent.store),
    )


async def add(poller: Poller, request: Request) -> Response:
    address = str((await request.form()).get("address", ""))
    return back(request, await sources.add(agent_of(request), poller, address))


def remove(request: Request) -> Response:
    return back(request, sources.remove(agent_of(request).store, request.path_params["source_id"]))


def check(request: Request) -> Response:
    sources.make_due(agent_of(request).store)
    return back(request, "Every source will be checked in a moment.")


async def answer(poller: Poller, request: Request) -> Response:
    form, store = await request.form(), agent_of(request).store
    site = str(form.get("site", ""))
    return back(request, await sources.answer(store, poller, site, accept="accept" in form))


async def follow(poller: Poller, request: Request) -> Response:
    form, topic_id = await request.form(), request.path_params["topic_id"]
    query, evolve = str(form.get("query", "")), "evolve" in form
    notice = await sources.follow(agent_of(request), poller, topic_id, query, evolve)
    return back(request, notice, to=f"/sources/queries/{topic_id}" if evolve else "")


def show_queries(request: Request) -> Response:
    listed = followed_queries.listed(agent_of(request), request.path_params["topic_id"])
    return render(request, "newspaper/queries.html", **listed)


async def decide(decision: Callable[[Agent, int, str], str], request: Request) -> Response:
    query, topic_id = str((await request.form()).get("query", "")), request.path_params["topic_id"]
    return back(request, await asyncio.to_thread(decision, agent_of(request), topic_id, query))


async def set_quiet_hours(request: Request) -> Response:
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


def clear_quiet_hours(request: Request) -> Response:
    return back(request, quiet_hours.unmute(agent_of(request), request.path_params["topic_id"]))


def routes(poller: Poller) -> list[BaseRoute]:
    return [
        Route("/sources", show),
        Route("/sources", bind(add, poller), methods=["POST"]),
        Route("/sources/check", check, methods=["POST"]),
        Route("/sources/offer", bind(answer, poller), methods=["POST"]),
        Route("/sources/{source_id:int}/remove", remove, methods=["POST"]),
        Route("/sources/follow/{topic_id:int}", bind(follow, poller), methods=["POST"]),
        Route("/sources/queries/{topic_id:int}", show_queries),
        *(
            Route(
                f"/sources/queries/{{topic_id:int}}/{each.__name__}",
                bind(decide, each),
                methods=["POST"],
            )
            for each in (followed_queries.fix, followed_queries.veto, followed_queries.release)
        ),
        Route("/sources/quiet/{topic_id:int}", set_quiet_hours, methods=["POST"]),
        Route("/sources/quiet/{topic_id:int}/end", clear_quiet_hours, methods=["POST"]),
    ]
