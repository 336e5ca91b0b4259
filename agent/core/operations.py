"""What a command can ask of the agent, with JSON in and out.

The command line runs an operation inside the service if that is running, and in its own process
if not, so both give the same answer. Each feature lists its operations in its `service.py`.
"""

import asyncio
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Concatenate, overload

from agent.base.errors import BadUsage
from agent.base.progress import Progress


@dataclass(frozen=True)
class Operation[**P]:
    function: Callable[P, object]
    needs_model: bool = False  # It judges text from outside, so a command waits for the download.

    def __call__(self, *arguments: P.args, **named: P.kwargs) -> Any:
        return self.function(*arguments, **named)

    async def perform(self, arguments: Mapping[str, Any], progress: Progress) -> Any:
        """Call it with arguments that came as JSON. Those under "args" are positional."""
        named, signature = dict(arguments), inspect.signature(self.function)
        if "progress" in signature.parameters:
            named["progress"] = progress
        try:
            bound = signature.bind(*named.pop("args", ()), **named)
        except TypeError as error:
            raise BadUsage(f"The operation's arguments are wrong: {error}.") from error
        return await invoke(self.function, *bound.args, **bound.kwargs)


@overload
def bind[A, **P, R](function: Callable[Concatenate[A, P], R], a: A, /) -> Callable[P, R]: ...
@overload
def bind[A, B, **P, R](
    function: Callable[Concatenate[A, B, P], R], a: A, b: B, /
) -> Callable[P, R]: ...
def bind(function: Callable[..., Any], /, *parts: object) -> Callable[..., Any]:
    """As `functools.partial`, but mypy keeps the types of the remaining parameters."""
    return partial(function, *parts)


async def invoke(function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
    """Await a coroutine function, or run a blocking one in a thread."""
    if inspect.iscoroutinefunction(function):
        return await function(*arguments, **named)
    return await asyncio.to_thread(function, *arguments, **named)
