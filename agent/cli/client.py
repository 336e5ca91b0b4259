"""Running an operation: in the service if it is running, which is quicker, or else here."""

import json
from contextlib import aclosing, closing, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from filelock import FileLock, Timeout

from agent.base.errors import BadUsage, Failure
from agent.base.home import Home
from agent.base.progress import Progress
from agent.cli.output import progress_bars

if TYPE_CHECKING:
    from agent.application import Application


@dataclass(frozen=True)
class _Path:
    """Collects the attributes that lead to an operation, and runs it when it is called."""

    names: tuple[str, ...] = ()

    def __getattr__(self, name: str) -> "_Path":
        return _Path((*self.names, name))

    def __call__(self, *positional: Any, **named: Any) -> Any:
        return _call(".".join(self.names), {"args": positional, **named})


service = cast("Application", _Path())
"""Stands for the application, so that mypy checks `service.topics.rename(3, "Bread")` though
nothing of it is imported here. Paths in the arguments must be absolute."""


def _call(name: str, arguments: dict[str, Any]) -> Any:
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

    from agent.application import Application
    from agent.core.agent import Agent

    async def perform() -> Any:
        async with aclosing(Application(Agent(home))) as app:
            operation = app.operation(name)
            app.catch_up(with_model=operation.needs_model)
            return await operation.perform(arguments, progress)

    # Through JSON, so that a result has the same shape as one from the service.
    return json.loads(json.dumps(asyncio.run(perform())))
