"""Runs operations for the command line, answering in JSON lines: progress, then the result."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from typing import Any

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import BaseRoute, Route

from agent import config
from agent.errors import EXPECTED, BadUsage
from agent.faults import describe
from agent.service.agent import Agent
from agent.service.operations import perform
from agent.web.rendering import agent_of

log = logging.getLogger(__name__)


async def run_operation(request: Request) -> Response:
    try:
        arguments = dict(await request.json())
    except (ValueError, TypeError) as error:
        raise BadUsage("The arguments must be a JSON object.") from error
    lines = _answer(agent_of(request), request.path_params["name"], arguments)
    return StreamingResponse(lines, media_type="application/jsonl")


async def _answer(agent: Agent, name: str, arguments: dict[str, Any]) -> AsyncIterator[str]:
    loop = asyncio.get_running_loop()
    messages: asyncio.Queue[dict[str, Any]] = asyncio.Queue()

    def progress(*step: object) -> None:
        loop.call_soon_threadsafe(messages.put_nowait, {"progress": step})

    async def work() -> None:
        try:
            config.load(agent.home)  # A command must not run on settings that have gone wrong.
            outcome = {"result": await perform(agent, name, arguments, progress)}
        except EXPECTED as error:
            outcome = {"error": str(error), "exit_status": error.exit_status}
        except Exception as error:
            log.error("%s", describe(error))
            outcome = {"error": f"The service failed with {type(error).__name__}; see its output."}
        loop.call_soon(messages.put_nowait, outcome)

    task = asyncio.create_task(work())
    try:
        while "progress" in (message := await messages.get()):
            yield json.dumps(message) + "\n"
        yield json.dumps(message) + "\n"
    finally:
        task.cancel()


routes: list[BaseRoute] = [Route("/api/operations/{name}", run_operation, methods=["POST"])]
