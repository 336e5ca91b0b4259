"""Running an operation: in the service if it is running, which is quicker, or else here."""

import json
from contextlib import closing, suppress
from typing import Any

from filelock import FileLock, Timeout

from agent.cli.output import progress_bars
from agent.errors import BadUsage, Failure
from agent.home import Home
from agent.progress import Progress

# These modules judge text from outside, so they are worth a wait for the model.
_JUDGING = ("cards", "explaining", "imports", "look_ahead", "newspaper", "search", "sources")


def call(name: str, /, **arguments: Any) -> Any:
    """The result of an operation of `agent.service`. Paths in the arguments must be absolute."""
    home = Home.locate()
    with progress_bars() as progress:
        # Without the lock, whatever listens on that port is not ours and must not see the token.
        with suppress(FileNotFoundError, ConnectionRefusedError):
            port = int(home.service_port.read_text())
            with suppress(Timeout), FileLock(home.service_lock, timeout=0):
                port = 0
            if port:
                return _in_service(home, port, name, arguments, progress)
        return _here(home, name, arguments, progress)


def _in_service(
    home: Home, port: int, name: str, arguments: dict[str, Any], progress: Progress
) -> Any:
    from http.client import HTTPConnection, HTTPException

    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.connect()
        headers = {"Authorization": f"Bearer {home.token}", "Content-Type": "application/json"}
        with suppress(HTTPException, ConnectionResetError, BrokenPipeError):
            connection.request("POST", f"/api/operations/{name}", json.dumps(arguments), headers)
            for line in connection.getresponse():
                match json.loads(line):
                    case {"progress": step}:
                        progress(*step)
                    case {"result": result}:
                        return result
                    case {"error": message, **rest}:
                        is_usage = rest.get("exit_status") == BadUsage.exit_status
                        raise (BadUsage if is_usage else Failure)(message)
    raise Failure("The service stopped before it answered; run the command again.")


def _here(home: Home, name: str, arguments: dict[str, Any], progress: Progress) -> Any:
    import asyncio

    from agent.service import operations, upkeep
    from agent.service.agent import Agent

    async def perform() -> Any:
        agent = Agent(home)
        try:
            upkeep.catch_up(agent, with_model=name.partition(".")[0] in _JUDGING)
            return await operations.perform(agent, name, arguments, progress)
        finally:
            await agent.aclose()

    # Through JSON, so that a result has the same shape as one from the service.
    return json.loads(json.dumps(asyncio.run(perform())))
