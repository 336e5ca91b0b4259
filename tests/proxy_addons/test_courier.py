import asyncio

import pytest

from proxy_addons.courier import MOST_WAITING, MOST_WAITING_BYTES, Courier
from tests.support.product import eventually
from tests.support.proxy import Recorder


@pytest.mark.parametrize(
    ("count", "size", "kept"),
    [(3, 1, 3), (MOST_WAITING + 5, 1, MOST_WAITING), (4, MOST_WAITING_BYTES // 2, 2)],
)
def test_the_newest_messages_wait_for_the_service_and_arrive_in_order(home, count, size, kept):
    async def exchange():
        courier = Courier(home)
        for number in range(count):
            courier.send(f"/{number}", bytes(size), {})
        assert await courier.ask("/question", b"", {}) == (503, b"")
        service = Recorder(home)
        await asyncio.to_thread(eventually, lambda: len(service.posts) >= kept)
        assert await courier.ask("/question", b"", {}) == (204, b"")
        service.close()
        return [path for path, *_ in service.posts[:-1]]

    assert asyncio.run(exchange()) == [f"/{number}" for number in range(count - kept, count)]
