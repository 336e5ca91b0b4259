"""The look-ahead page. Any site can link to it, so only its form starts any fetching."""

from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from agent.base.addresses import key_of
from agent.base.config import whole_address
from agent.core.operations import bind
from agent.core.rendering import back, render
from agent.features.newspaper.look_ahead import Explorer


async def show(explorer: Explorer, request: Request) -> Response:
    url = request.query_params.get("url", "")
    explorations = explorer.explorations
    exploration = explorations.get(key_of(url))
    recent = list(reversed(explorations.values()))
    response = render(
        request, "newspaper/look_ahead.html", url=url, exploration=exploration, recent=recent
    )
    if exploration and exploration.running:
        response.headers["Refresh"] = "1"
    return response


async def start(explorer: Explorer, request: Request) -> Response:
    url = whole_address(str((await request.form()).get("url", "")))
    explorer.start(url)
    return back(request, to=f"/look-ahead?{urlencode({'url': url})}")


def routes(explorer: Explorer) -> list[BaseRoute]:
    return [
        Route("/look-ahead", bind(show, explorer)),
        Route("/look-ahead", bind(start, explorer), methods=["POST"]),
    ]
