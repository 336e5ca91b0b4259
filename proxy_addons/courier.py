"""Carries messages to the service. If that is down or slow, browsing goes on."""

import asyncio
import time
from collections import deque
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple

from agent.home import Home

# Past either limit the oldest messages are dropped.
MOST_WAITING = 256
MOST_WAITING_BYTES = 24_000_000
# Long enough for the service to be restarted.
PATIENCE_SECONDS = 120
RETRY_SECONDS = 0.5
ANSWER_SECONDS = 20
THREADS = 4


class _Message(NamedTuple):
    path: str
    body: bytes
    headers: Mapping[str, str]
    expires: float


class Courier:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._waiting: deque[_Message] = deque()
        self._delivery: asyncio.Task[None] | None = None
        self._asking: list[int] = []
        # Threads of its own, because asyncio's resolve the names of sites.
        self._threads = ThreadPoolExecutor(THREADS)

    def send(self, path: str, body: bytes, headers: Mapping[str, str]) -> None:
        """Queue a message. Messages arrive in order."""
        self._waiting.append(_Message(path, body, headers, time.monotonic() + PATIENCE_SECONDS))
        while _is_too_much([len(message.body) for message in self._waiting]):
            self._waiting.popleft()
        if self._delivery is None or self._delivery.done():
            self._delivery = asyncio.create_task(self._deliver())

    async def ask(self, path: str, body: bytes, headers: Mapping[str, str]) -> tuple[int, bytes]:
        """The service's status and answer; 503 if it gives none, or too much waits for it."""
        self._asking.append(len(body))
        try:
            answer = None if _is_too_much(self._asking) else await self._post(path, body, headers)
        finally:
            self._asking.remove(len(body))
        return answer or (HTTPStatus.SERVICE_UNAVAILABLE, b"")

    async def _deliver(self) -> None:
        while self._waiting:
            message = self._waiting[0]
            is_stale = time.monotonic() > message.expires
            if not is_stale and not await self._post(message.path, message.body, message.headers):
                await asyncio.sleep(RETRY_SECONDS)
            elif self._waiting and self._waiting[0] is message:
                self._waiting.popleft()

    async def _post(
        self, path: str, body: bytes, headers: Mapping[str, str]
    ) -> tuple[int, bytes] | None:
        def exchange() -> tuple[int, bytes]:
            # The settings may name another port already, for the next start.
            port = int(self._home.service_port.read_text())
            with closing(HTTPConnection("127.0.0.1", port, ANSWER_SECONDS)) as connection:
                token = {"Authorization": f"Bearer {self._home.token}"}
                connection.request("POST", path, body, {**headers, **token})
                response = connection.getresponse()
                return response.status, response.read()

        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, exchange)
        except (OSError, HTTPException):
            return None


def _is_too_much(sizes: list[int]) -> bool:
    return len(sizes) > MOST_WAITING or sum(sizes) > MOST_WAITING_BYTES
