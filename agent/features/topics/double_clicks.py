"""A double click sends a form twice. The second gets the first one's answer, and edits nothing."""

import asyncio
from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import Response

from agent.core.operations import invoke

DOUBLE_CLICK_SECONDS = 1.5  # Counted from the answer, since a slow edit invites another click.


class DoubleClicks:
    def __init__(self) -> None:
        self._latest: tuple[tuple[str, bytes], asyncio.Task[Response]] | None = None

    def once(self, endpoint: Callable[..., object]) -> Callable[[Request], Awaitable[Response]]:
        async def answer(request: Request) -> Response:
            form = request.url.path, await request.body()
            if not self._latest or self._latest[0] != form:
                task = asyncio.create_task(invoke(endpoint, request))
                task.add_done_callback(self._expire_soon)
                self._latest = form, task
            # The browser abandons the first request when it sends the second.
            return await asyncio.shield(self._latest[1])

        return answer

    def _expire_soon(self, task: asyncio.Task[Response]) -> None:
        def expire() -> None:
            if self._latest and self._latest[1] is task:
                self._latest = None

        task.get_loop().call_later(DOUBLE_CLICK_SECONDS, expire)
