"""The look-ahead page. Any site can link to it, so only its form starts any fetching."""

from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from agent.addresses import key_of
from agent.config import whole_address
from agent.service.suggesting.look_ahead import Scout
from agent.web.rendering import agent_of, back, render


async def show(request: Request) -> Response:
    url = request.query_params.get("url", "")
    explorations = agent_of(request).part(Scout).explorations
    exploration = explorations.get(key_of(url))
    recent = list(reversed(explorations.values()))
    response = render(request, "look_ahead.html", url=url, exploration=exploration, recent=recent)
    if exploration and exploration.running:
        response.headers["Refresh"] = "1"
    return response


async def start(request: Request) -> Response:
    url = whole_address(str((await request.form()).get("url", "")))
    agent_of(request).part(Scout).start(url)
    return back(request, to=f"/look-ahead?{urlencode({'url': url})}")


routes: list[BaseRoute] = [
    Route("/look-ahead", show),
    Route("/look-ahead", start, methods=["POST"]),
]
