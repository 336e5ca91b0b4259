"""The page that shows and changes which hosts the proxy passes on unopened."""

import math

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from agent.base.tunnels import Tunnels
from agent.core.rendering import agent_of, back, render


def show(request: Request) -> Response:
    agent = agent_of(request)
    tunnels = Tunnels(agent.home)
    listed = sorted(tunnels.all(), key=lambda tunnel: tunnel.host)
    return render(
        request,
        "setup/tunnels.html",
        chosen=[tunnel for tunnel in listed if not tunnel.until],
        automatic=[(t, math.ceil((t.until - agent.now()) / 3600)) for t in listed if t.until],
        distrusted=tunnels.distrusted,
    )


async def add(request: Request) -> Response:
    return back(request, Tunnels(agent_of(request).home).choose(await _site(request)))


async def remove(request: Request) -> Response:
    return back(request, Tunnels(agent_of(request).home).release(await _site(request)))


async def _site(request: Request) -> str:
    return str((await request.form()).get("site", ""))


routes: list[BaseRoute] = [
    Route("/tunnels", show),
    Route("/tunnels/add", add, methods=["POST"]),
    Route("/tunnels/remove", remove, methods=["POST"]),
]
