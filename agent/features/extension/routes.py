"""The calls that only the extension makes. Those that it shares with the proxy are browsing's."""

import asyncio
from collections.abc import Callable

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from agent.core.agent import Agent
from agent.core.rendering import agent_of, pause_notice, ui_address
from agent.features.browsing.api import Views, message_of
from agent.features.extension import actions, rules

FOREVER = 1e12  # JSON has no infinity.


class Known(BaseModel, frozen=True):
    version: str = ""


async def standing(request: Request) -> Response:
    """What the extension must know before it sends anything. It asks for each page."""
    agent, known = agent_of(request), await message_of(request, Known)
    current = rules.for_extension(agent.settings.privacy)
    answer = {
        "ui": ui_address(request),
        "pause": {
            "until": min(agent.home.paused_until, FOREVER),
            "notice": pause_notice(agent.home),
        },
    }
    return JSONResponse(
        answer if known.version == current["version"] else answer | {"rules": current}
    )


def pause(request: Request) -> Response:
    """Resuming takes the agent's own pages: this key must not lift what the user switched off."""
    agent_of(request).home.pause()
    return JSONResponse({})


def routes(views: Views) -> list[BaseRoute]:
    def action[A: actions.Action](
        name: str, kind: type[A], perform: Callable[[Agent, Views, A], str]
    ) -> Route:
        async def endpoint(request: Request) -> Response:
            message = await message_of(request, kind)
            notice = await asyncio.to_thread(perform, agent_of(request), views, message)
            return JSONResponse({"notice": notice})

        return Route(f"/bridge/{name}", endpoint, methods=["POST"])

    return [
        Route("/bridge/rules", standing, methods=["POST"]),
        Route("/bridge/pause", pause, methods=["POST"]),
        action("bookmark", actions.Bookmarked, actions.bookmark),
        action("passage", actions.Passage, actions.save_passage),
        action("rate", actions.Rating, actions.rate),
    ]
