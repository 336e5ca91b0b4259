"""The service's web application: its routes behind the guard, and its errors."""

import asyncio
import math
import sys
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path

import anyio.to_thread
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from agent.errors import EXPECTED, BadUsage
from agent.service import jobs
from agent.service.agent import Agent
from agent.web import (
    bridge,
    cards,
    data,
    imports,
    look_ahead,
    newspaper,
    operations,
    page,
    profile,
    search,
    settings,
    setup,
    sources,
    tunnels,
)
from agent.web.guard import Guard
from agent.web.rendering import back, refusal

AREAS = (
    bridge, cards, data, imports, look_ahead, newspaper, operations, page, profile, search,
    settings, setup, sources, tunnels,
)  # fmt: skip


def create_app(agent: Agent) -> Starlette:
    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        _never_queue_for_a_thread()
        async with jobs.running(agent):
            yield
        await agent.aclose()

    app = Starlette(
        routes=[
            *(route for area in AREAS for route in area.routes),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ],
        middleware=[Middleware(Guard, agent.home)],
        exception_handlers={
            **dict.fromkeys(EXPECTED, _explain),
            HTTPException: _decline,
            ClientDisconnect: lambda request, error: Response(status_code=400),
        },
        lifespan=lifespan,
    )
    app.state.agent = agent
    return app


def _never_queue_for_a_thread() -> None:
    """Lift the limits of asyncio's threads and of Starlette's, which are both made on demand.

    During a long write every other writer holds a thread while it waits. With a limit, a few of
    them would leave none for a search or for `/proxy.pac`.
    """
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(sys.maxsize))
    anyio.to_thread.current_default_thread_limiter().total_tokens = math.inf


def _explain(request: Request, error: Exception) -> Response:
    if request.method == "POST" and "text/html" in request.headers.get("accept", ""):
        return back(request, str(error), problem=True)
    return refusal(request, str(error), 400 if isinstance(error, BadUsage) else 422)


def _decline(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return refusal(request, error.detail, error.status_code)
