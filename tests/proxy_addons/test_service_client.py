import asyncio
import socket

import pytest

from proxy_addons.service_client import (
    MAX_PENDING,
    MAX_PENDING_BYTES,
    TIMEOUT_SECONDS,
    ServiceClient,
)
from tests.support.product import eventually
from tests.support.proxy import Recorder


@pytest.mark.parametrize(
    ("count", "size", "kept"),
    [(3, 1, 3), (MAX_PENDING + 5, 1, MAX_PENDING), (4, MAX_PENDING_BYTES // 2, 2)],
)
def test_the_newest_messages_wait_for_the_service_and_arrive_in_order(home, count, size, kept):
    async def exchange():
        client = ServiceClient(home)
        for number in range(count):
            client.send(f"/{number}", bytes(size), {})
        assert await client.call("/question", b"", {}) == (503, b"")
        service = Recorder(home)
        await asyncio.to_thread(eventually, lambda: len(service.posts) >= kept)
        assert await client.call("/question", b"", {}) == (204, b"")
        service.close()
        return [path for path, *_ in service.posts[:-1]]

    assert asyncio.run(exchange()) == [f"/{number}" for number in range(count - kept, count)]


def test_calls_that_the_service_leaves_waiting_delay_no_other_message(home):
    async def exchange(service):
        client = ServiceClient(home)
        calls = [asyncio.create_task(client.call("/slow", b"", {})) for _ in range(MAX_PENDING)]
        waiting = [(await asyncio.to_thread(service.accept))[0] for _ in calls]
        assert await client.call("/one-too-many", b"", {}) == (503, b"")
        client.send("/document", b"", {})
        with (await asyncio.to_thread(service.accept))[0] as latest:
            assert latest.recv(14) == b"POST /document"
        assert not any(call.done() for call in calls)
        for connection in waiting:
            connection.close()

    with socket.create_server(("127.0.0.1", 0), backlog=MAX_PENDING) as service:
        service.settimeout(TIMEOUT_SECONDS / 2)
        home.write(home.service_port, str(service.getsockname()[1]))
        asyncio.run(exchange(service))
