"""Searching the reading over HTTP, for other programs."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from agent.base.errors import BadUsage
from agent.core.rendering import agent_of
from agent.features.reading import history


def answer_history(request: Request) -> Response:
    params = request.query_params
    try:
        limit = int(params.get("limit") or 10)
    except ValueError as error:
        raise BadUsage("The limit must be a whole number.") from error
    found = history.search(
        agent_of(request),
        params.get("q", ""),
        limit,
        topic=params.get("topic", ""),
        plain_time=params.get("dates") == "off",
    )
    return JSONResponse(found)


routes: list[BaseRoute] = [Route("/api/history", answer_history)]
