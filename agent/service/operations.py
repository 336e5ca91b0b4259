"""What a command can ask of the agent, by name, with JSON in and out.

The command line runs an operation inside the service if that is running, and in its own process
if not, so both give the same answer.
"""

import asyncio
import importlib
import inspect
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent.errors import BadUsage
from agent.progress import Progress

if TYPE_CHECKING:
    from agent.service.agent import Agent

_operations: dict[str, Callable[..., Any]] = {}


def operation[F: Callable[..., Any]](function: F) -> F:
    """Offer `function(agent, ...)` to the command line as "module.function"."""
    _operations[f"{function.__module__.rpartition('.')[2]}.{function.__name__}"] = function
    return function


async def perform(
    agent: "Agent", name: str, arguments: Mapping[str, Any], progress: Progress
) -> Any:
    function = _named(name)
    signature = inspect.signature(function)
    if "progress" in signature.parameters:
        arguments = {**arguments, "progress": progress}
    try:
        signature.bind(agent, **arguments)
    except TypeError as error:
        raise BadUsage(f"{name}: {error}.") from error
    return await invoke(function, agent, **arguments)


async def invoke(function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
    """Await a coroutine function, or run a blocking one in a thread."""
    if inspect.iscoroutinefunction(function):
        return await function(*arguments, **named)
    return await asyncio.to_thread(function, *arguments, **named)


def _named(name: str) -> Callable[..., Any]:
    """Imports only the module that has it, so that a command starts quickly."""
    if name not in _operations and (match := re.fullmatch(r"([a-z_]+)\.\w+", name)):
        for file in Path(__file__).parent.glob(f"*/{match[1]}.py"):
            importlib.import_module(f"{__package__}.{file.parent.name}.{file.stem}")
    if name not in _operations:
        raise BadUsage(f"There is no operation {name}; after an upgrade, restart the service.")
    return _operations[name]
